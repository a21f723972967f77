package probe

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// bed is a Set that is given its readings by hand, at seconds from an epoch.
type bed struct {
	*Set
	records  []any
	problems []string
}

func newBed() *bed {
	b := &bed{}
	b.Set = New(func(record any) { b.records = append(b.records, record) }, func(problems ...string) { b.problems = append(b.problems, problems...) })
	return b
}

func at(sec float64) time.Time {
	return time.Unix(1_700_000_000, 0).Add(time.Duration(sec * float64(time.Second)))
}

func (b *bed) read(sec float64, gpus ...wire.GPU) {
	b.Take(Arrival{source: schema.SourceGPU, at: at(sec), reply: wire.Reply{Status: schema.StatusOK, GPUs: gpus}})
}

func (b *bed) sample(sec float64) *schema.Sample {
	sample := &schema.Sample{}
	b.Fill(sample, at(sec))
	return sample
}

func gpu(uuid string, watts *float64, millijoules *uint64) wire.GPU {
	return wire.GPU{UUID: uuid, PowerWatts: watts, Millijoules: millijoules}
}

func counting(uuid string, joules uint64) wire.GPU { return gpu(uuid, new(100.0), new(joules*1000)) }

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", what, diff)
	}
}

func TestEnergyFromTheCounter(t *testing.T) {
	b := newBed()
	b.read(-5, counting("a", 9_000_000))
	for i, step := range []struct {
		reading wire.GPU
		want    float64
	}{
		{counting("a", 9_000_000), 0},
		{counting("a", 9_000_500), 500},
		{gpu("a", new(100.0), nil), 500}, // the next reading covers this one
		{counting("a", 9_001_500), 1500},
		{counting("a", 300), 1800}, // the driver was reloaded
		{counting("a", 5_000_300), 5_001_800},
		{counting("a", 4_000_000), 5_001_800}, // no card uses that in 5 s
		{counting("a", 4_000_001), 5_001_801},
	} {
		b.read(5*float64(i), step.reading)
		sample := b.sample(5 * float64(i))
		same(t, fmt.Sprint("step ", i), []float64{*sample.GPUs[0].EnergyJoules, *sample.GPUEnergyJoules}, []float64{step.want, step.want})
		same(t, "source", sample.GPUs[0].EnergySource, "counter")
	}
}

func TestOneReadingGivesNoEnergy(t *testing.T) {
	b := newBed()
	b.read(0, counting("a", 9), gpu("b", new(100.0), nil))
	sample := b.sample(30)
	same(t, "energy", []*float64{sample.GPUs[0].EnergyJoules, sample.GPUs[1].EnergyJoules, sample.GPUEnergyJoules}, []*float64{nil, nil, nil})
}

func TestEnergyFromPower(t *testing.T) {
	b := newBed()
	b.read(0, gpu("a", new(100.0), nil), gpu("b", nil, nil))
	b.read(10, gpu("a", new(300.0), nil), gpu("b", nil, nil))
	b.read(3610, gpu("a", new(300.0), nil), gpu("b", nil, nil)) // nothing is known of that hour
	b.read(3612, gpu("a", new(200.0), nil), gpu("b", nil, nil))
	sample := b.sample(3612)
	same(t, "energy", []*float64{sample.GPUs[0].EnergyJoules, sample.GPUs[1].EnergyJoules, sample.GPUEnergyJoules}, []*float64{new(2500.0), nil, new(2500.0)})
	same(t, "source", sample.GPUs[0].EnergySource, "power")
	same(t, "gpu_power_available", sample.GPUPowerAvailable, []bool{true, false})
}

func TestAReadingOverAMinuteOldIsDropped(t *testing.T) {
	b := newBed()
	b.read(0, counting("a", 0))
	b.read(5, counting("a", 70))
	same(t, "after a minute", len(b.sample(65).GPUs), 1)
	same(t, "later", b.sample(65.1), &schema.Sample{GPUEnergyJoules: new(70.0)})
}

func TestAGPUThatANewProbeCannotFindIsLost(t *testing.T) {
	b := newBed()
	b.read(0, counting("a", 0), counting("b", 0))
	b.read(5, counting("a", 10), counting("b", 20))
	b.read(10, counting("b", 40))
	sample := b.sample(10)
	same(t, "the lost one", sample.GPUs[0], schema.GPU{UUID: "a", T: 1_700_000_010})
	same(t, "energy", *sample.GPUEnergyJoules, 50)
	same(t, "what the next probe is told", b.gpus.request(&b.config).Known, []string{"a", "b"})
}

func TestHealthIsLoggedWhenItChangesAndEvery30Seconds(t *testing.T) {
	b := newBed()
	for _, step := range []struct {
		sec          float64
		ecc, nvlinks uint64
	}{{0, 7, 900}, {5, 7, 900}, {10, 9, 905}, {15, 1, 600}, {20, 1, 600}, {45, 1, 600}, {50, 1, 601}} {
		health := schema.GPUHealth{UUID: "a", ECCUncorrected: &step.ecc, NVLinkErrors: &step.nvlinks, RetiredPages: new(uint64(4))}
		reply := wire.Reply{Status: schema.StatusOK, GPUs: []wire.GPU{gpu("a", nil, nil)}, Health: []schema.GPUHealth{health}}
		b.Take(Arrival{source: schema.SourceGPU, at: at(step.sec), reply: reply})
	}
	var logged []string
	for _, record := range b.records {
		if r, ok := record.(*schema.GPUHealthReport); ok {
			logged = append(logged, fmt.Sprint(r.T-1_700_000_000, *r.GPUs[0].ECCUncorrected, *r.GPUs[0].NVLinkErrors, *r.GPUs[0].RetiredPages))
		}
	}
	same(t, "time, ECC, NVLink and retired pages", logged, []string{"0 0 0 4", "10 2 5 4", "15 3 5 4", "45 3 5 4", "50 3 6 4"})
}

func TestDCGMFillsOnlyWhatGPMDoesNot(t *testing.T) {
	b := newBed()
	hopper, instance := gpu("hopper", nil, nil), gpu("instance", nil, nil)
	hopper.GPUWork, instance.ParentUUID = schema.GPUWork{SMActivePct: new(10.0), WorkSource: "gpm"}, "card"
	theirs := schema.GPUWork{SMActivePct: new(55.0), WorkSource: schema.SourceDCGM}
	b.read(0, gpu("volta", nil, nil), hopper, instance)
	work := map[string]schema.GPUWork{"volta": theirs, "hopper": theirs, "card": theirs}
	b.scrape(-5, map[string]schema.GPUWork{"volta": {}, "hopper": {}, "card": {}})
	b.scrape(0, work)
	gpus := b.sample(1).GPUs
	same(t, "work", []schema.GPUWork{gpus[0].GPUWork, gpus[1].GPUWork, gpus[2].GPUWork}, []schema.GPUWork{theirs, hopper.GPUWork, {}})
	b.read(61, gpu("volta", nil, nil), hopper, instance)
	same(t, "stale work", b.sample(61).GPUs[0].GPUWork, schema.GPUWork{})
}

func (b *bed) scrape(sec float64, work map[string]schema.GPUWork) {
	b.Take(Arrival{source: schema.SourceDCGM, at: at(sec), reply: wire.Reply{Status: schema.StatusOK, Work: work}})
}

func TestAnExportersValueIsDatedByItsChange(t *testing.T) {
	b := newBed()
	for _, step := range []struct {
		sec, util, work float64
		want            string
	}{
		{0, 90, 77, "none"}, // the job before
		{5, 90, 77, "none"},
		{20, 90, 40, "40 from 20"},
		{45, 90, 40, "40 from 20"},
		{50, 90, 41, "41 from 50"},
		{115, 90, 41, "none"}, // the exporter has stopped
		{120, 0, 0, "0 from 120"},
		{300, 0, 0, "0 undated"},
		{305, 90, 0, "none"},
	} {
		b.read(step.sec, wire.GPU{UUID: "a", UtilPct: &step.util})
		b.scrape(step.sec, map[string]schema.GPUWork{"a": {SMActivePct: new(step.work), WorkSource: schema.SourceDCGM}})
		got := "none"
		if g := b.sample(step.sec).GPUs[0]; g.WorkT > 0 {
			got = fmt.Sprint(*g.SMActivePct, " from ", g.WorkT-float64(at(0).Unix()))
		} else if g.SMActivePct != nil {
			got = fmt.Sprint(*g.SMActivePct, " undated")
		}
		same(t, fmt.Sprint("at ", step.sec), got, step.want)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"status":"ok","gpus":[{"uuid":"a","power_watts":5,"millijoules":9}],"health":[{"uuid":"a","pcie_replays":1}],"xids":[{"uuid":"a","xid":79}]}`)
	f.Add(`{"status":"ok","spent":true}`)
	f.Add(`{"status":"failed","reason":"x"}`)
	f.Add("WARNING")
	f.Fuzz(func(t *testing.T, line string) {
		b := newBed()
		b.read(-1, counting("a", 4))
		b.read(0, counting("a", 5))
		b.Take(Arrival{source: schema.SourceGPU, at: at(1), reply: decode([]byte(line))})
		if s := b.sample(1); len(s.GPUs) == 0 || len(s.GPUPower) != len(s.GPUs) || *s.GPUEnergyJoules < 0 {
			t.Fatalf("%+v", s)
		}
	})
}
