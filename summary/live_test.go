package summary

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestTheLiveFoldTakesAbsurdReadingsAsAReplayDoes(t *testing.T) {
	const allOnes = math.MaxUint64
	j := newJob("a")
	l := j.start("a", 0)
	var live Fold
	live.Add(&l.start)
	log := func(record any) {
		before, _ := json.Marshal(record)
		live.Add(record)
		after, _ := json.Marshal(record)
		same(t, string(after), string(before))
		l.write(record)
	}
	for _, spoil := range []func(*schema.Sample){
		func(*schema.Sample) {},
		func(s *schema.Sample) { s.MemWorkingBytes = new(uint64(allOnes)) },
		func(s *schema.Sample) { s.GPUs = []schema.GPU{{MemUsedBytes: new(uint64(allOnes)), TempC: new(50.0)}} },
		func(s *schema.Sample) { s.RSSBytesSum = allOnes },
		func(s *schema.Sample) { s.CPUPctSum = 1e12 },
		func(*schema.Sample) {},
	} {
		s := l.sample(1, 100)
		s.ElapsedSec, s.CPUUsageSec = new(l.elapsed), new(l.cpu)
		spoil(&s)
		log(&s)
	}
	log(&schema.Fabric{Event: schema.EventFabric, T: l.now(), Ports: []schema.FabricPort{{Errors: map[string]uint64{"a": allOnes, "b": 2}}}})
	live.Add(&schema.Sample{T: l.now() + 1, CPUPctSum: math.NaN()}) // which no log can hold
	live.Add(&j.Manifest)

	replayed, _ := Replay(j.files, j.Files[0].Log)
	got, _ := live.Summary()
	want, _ := replayed.Summary()
	same(t, got, want)
	expect(t, "working", got.MemWorkingPeakBytes, 50*mib, "GPU memory", got.GPUs[0].MemUsedPeakBytes, nil, "heat", got.GPUs[0].TempCPeak, 50,
		"CPU time", got.CPUCoreSeconds, 6, "peak", got.CPUPctSumPeak, 100, "skipped", got.LinesSkipped, 2, "errors", got.FabricPorts[0].Errors, "map[b:2]")
}
