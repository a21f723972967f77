package amdgpu

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/amd"
	"github.com/jobmon/jobmon/tests/rig"
)

type node struct {
	*testing.T
	root   string
	reader Reader
}

func newNode(t *testing.T, cards ...amd.Card) *node {
	n := &node{T: t, root: t.TempDir()}
	t.Cleanup(n.reader.Close)
	return n.show(cards...)
}

func (n *node) show(cards ...amd.Card) *node { rig.Must(n.T, amd.Show(n.root, cards...)); return n }

func (n *node) read(env ...string) wire.Reply {
	return n.reader.Read(wire.Request{Sysroot: n.root, Masks: []gpumask.Mask{known.GPUMask(env)}, Health: true})
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func with(c amd.Card, change func(*amd.Card)) amd.Card { change(&c); return c }

func atWork() wire.GPU {
	return wire.GPU{
		UUID: amd.UUID(0), Name: "AMD Instinct MI300X", Bus: "0000:c1:00.0",
		UtilPct: new(92.0), MemBusyPct: new(41.0), MemUsedBytes: new(uint64(150 << 30)), MemTotalBytes: new(uint64(192 << 30)),
		SMClockMHz: new(2100.0), TempC: new(71.0), MemTempC: new(58.0), PowerWatts: new(640.0), PowerLimitWatts: new(750.0),
		Millijoules: new(uint64(9_000_000_000)),
	}
}

func TestEveryRevisionOfTheTable(t *testing.T) {
	onlyInTheTable := map[string]string{
		"gpu_busy_percent": "", "mem_busy_percent": "", "hwmon/freq1_input": "", "hwmon/temp2_input": "", "hwmon/temp3_input": "", "hwmon/power1_input": "",
	}
	for revision, size := range map[int]int{1: 96, 2: 104, 3: 120, 4: 288, 5: 360, 6: 1664, 7: 2208, 8: 3872, 9: 0} {
		card := with(amd.MI300X(), func(c *amd.Card) { c.Revision, c.Files = revision, onlyInTheTable })
		if onlyInTheTable["pcie_replay_count"] = ""; revision <= 3 {
			onlyInTheTable["pcie_replay_count"] = "3\n"
		}
		if size > 0 {
			same(t, fmt.Sprint("the size of 1.", revision), len(card.Table()), size)
		}
		reply := newNode(t, card).read()
		same(t, fmt.Sprint("1.", revision), reply.GPUs, []wire.GPU{atWork()})
		same(t, fmt.Sprint("health in 1.", revision), reply.Health, []schema.GPUHealth{{
			UUID: amd.UUID(0), ECCUncorrected: new(uint64(0)), PCIeReplays: new(uint64(3)), NVLinkErrors: new(uint64(2)), RetiredPages: new(uint64(1)),
		}})
	}
}

func TestAnUnknownRevisionCostsOnlyItsOwnFields(t *testing.T) {
	want := atWork()
	want.Millijoules = nil
	for revision, why := range map[int]string{10: "revision 1.10 of gpu_metrics is new to jobmon", 0: "not supported"} {
		reply := newNode(t, with(amd.MI300X(), func(c *amd.Card) { c.Revision = revision })).read()
		same(t, "reading", reply.GPUs, []wire.GPU{want})
		same(t, "reason", reply.Reason, "left out: throttle_reasons, the energy counter ("+why+")")
	}
}

func TestWhatACardDoesNotGiveIsAbsent(t *testing.T) {
	radeon := amd.Card{Model: 0x744c, GfxVersion: 110000, Revision: 3, Busy: 7, Joules: 50, ThrottleBits: 1 << 36, MemTotal: 1 << 30, Files: map[string]string{
		"product_name": "Radeon PRO W7900\n", "hwmon/power1_input": "", "hwmon/power1_average": "61500000\n", "hwmon/power1_cap": "N/A\n",
		"hwmon/temp2_input": "", "hwmon/temp1_input": "44000\n", "hwmon/temp3_input": "",
	}}
	reply := newNode(t, radeon).read()
	same(t, "reading", reply.GPUs[0].GPU, schema.GPU{
		UUID: amd.UUID(0), Name: "Radeon PRO W7900", UtilPct: new(7.0), MemBusyPct: new(0.0), SMClockMHz: new(0.0), TempC: new(44.0), PowerWatts: new(61.5),
		MemUsedBytes: new(uint64(0)), MemTotalBytes: new(uint64(1 << 30)),
	})
	same(t, "counter", reply.GPUs[0].Millijoules, nil)
	same(t, "reason", reply.Reason, "left out: mem_temp_c, throttle_reasons, the energy counter (not supported); power_limit_watts (the driver gave no valid value)")
}

func TestThrottling(t *testing.T) {
	for bits, want := range map[uint64]string{0: "", 1: "power_cap", 1 << 16: "power_cap", 1 << 36: "thermal", 1<<47 | 1<<34: "thermal hardware"} {
		reply := newNode(t, with(amd.MI250X()[0], func(c *amd.Card) { c.ThrottleBits = bits })).read()
		same(t, fmt.Sprintf("%#x", bits), strings.Join(reply.GPUs[0].ThrottleReasons, " "), want)
	}
	for revision := 6; revision <= 9; revision++ {
		n := newNode(t)
		for _, step := range []struct {
			cycles, power, heat uint64
			want                string
		}{
			{1<<32 - 2000, 900_000, 500, ""}, // all from before the job
			{1<<32 - 1000, 900_800, 510, "power_cap"},
			{500, 900_800, 1510, "thermal"}, // the cycles wrap
			{100, 90, 0, ""},                // the firmware restarts
		} {
			n.show(with(amd.MI300X(), func(c *amd.Card) {
				c.Revision, c.Cycles, c.PowerCycles, c.HeatCycles = revision, step.cycles, step.power, step.heat
			}))
			same(t, fmt.Sprint("1.", revision, step), strings.Join(n.read().GPUs[0].ThrottleReasons, " "), step.want)
		}
	}
}

func describe(gpus []wire.GPU) (lines []string) {
	for _, g := range gpus {
		lines = append(lines, fmt.Sprintf("%d %s, %v of a card: %v%%, %d of %d GiB, %v W, %d MJ", g.Index, g.Name, g.CardShare,
			opt.Or(g.UtilPct, -1), opt.Value(g.MemUsedBytes)>>30, opt.Value(g.MemTotalBytes)>>30, opt.Value(g.PowerWatts), opt.Value(g.Millijoules)/1e9))
	}
	return lines
}

func TestAModulesPowerCountsOnce(t *testing.T) {
	cards := append(amd.MI250X(), amd.MI250X()...)
	cards[2].Watts = 90
	reply := newNode(t, cards...).read("ROCR_VISIBLE_DEVICES=0,1,3")
	same(t, "dies", describe(reply.GPUs), []string{
		"0 AMD Instinct MI250X die, 0.5 of a card: 92%, 40 of 64 GiB, 480 W, 9 MJ",
		"1 AMD Instinct MI250X die, 0.5 of a card: 92%, 40 of 64 GiB, 0 W, 0 MJ",
		"3 AMD Instinct MI250X die, 0.5 of a card: 92%, 40 of 64 GiB, 90 W, 9 MJ",
	})
	same(t, "the second die's power", reply.GPUs[1].PowerWatts, nil)
	same(t, "modules", []string{reply.GPUs[1].ParentUUID, reply.GPUs[2].ParentUUID}, []string{amd.UUID(0) + "/module", amd.UUID(2) + "/module"})
	same(t, "each die has errors of its own", reply.Health[1].ECCUncorrected, new(uint64(0)))

	cards[0].Hidden, cards[1].Hidden, cards[2].Hidden = true, true, true
	reply = newNode(t, cards...).read()
	same(t, "beside a hidden die", describe(reply.GPUs), []string{"0 AMD Instinct MI250X die, 0.5 of a card: 92%, 40 of 64 GiB, 90 W, 9 MJ"})
	same(t, "its module", reply.GPUs[0].ParentUUID, amd.UUID(2)+"/module")
}

func TestPartitions(t *testing.T) {
	for revision, busy := range map[int][2]string{5: {"-1", "-1"}, 6: {"20", "40"}, 7: {"20", "40"}, 8: {"20", "40"}, 9: {"20", "40"}} {
		card := with(amd.MI300X(), func(c *amd.Card) { c.Revision, c.Partitions, c.MemUsed = revision, []uint64{10, 20, 30, 40}, 5<<30 })
		reply := newNode(t, card).read("ROCR_VISIBLE_DEVICES=1,3")
		same(t, fmt.Sprint("1.", revision), describe(reply.GPUs), []string{
			"1 AMD Instinct MI300X QPX partition, 0.25 of a card: " + busy[0] + "%, 5 of 48 GiB, 640 W, 9 MJ",
			"3 AMD Instinct MI300X QPX partition, 0.25 of a card: " + busy[1] + "%, 5 of 48 GiB, 0 W, 0 MJ",
		})
		same(t, "names", []string{reply.GPUs[1].UUID, reply.GPUs[1].ParentUUID}, []string{amd.UUID(0) + "/3", amd.UUID(0)})
		same(t, "the card's errors count once", reply.Health[1].ECCUncorrected, nil)
	}
}

func TestAnAPUsMemoryIsShared(t *testing.T) {
	apu := with(amd.MI300X(), func(c *amd.Card) {
		c.Model, c.MemTotal, c.MemUsed, c.Files = mi300A, 128<<30, 9<<30, map[string]string{"mem_info_vram_used": "0\n", "mem_info_vram_total": "0\n"}
	})
	gpus := newNode(t, apu).read().GPUs
	same(t, "reading", describe(gpus), []string{"0 AMD Instinct MI300A, 0 of a card: 92%, 9 of 128 GiB, 640 W, 9 MJ"})
	same(t, "kind", gpus[0].MemKind, schema.GPUMemShared)
}

func TestWhichCardsAreTheJobs(t *testing.T) {
	cards := make([]amd.Card, 12) // node 10 comes after node 9
	for i := range cards {
		cards[i] = with(amd.MI300X(), func(c *amd.Card) { c.Busy, c.Hidden = uint64(i), i == 1 })
	}
	root := newNode(t, cards...).root
	rig.Must(t, os.Remove(root+"/dev/dri/renderD130")) // the third is not in the container
	for env, want := range map[string]string{
		"": "0 3 4 5 6 7 8 9 10 11", "ROCR=": "", "ROCR=1,9": "3 11", "ROCR=1,1,2": "3", "ROCR=1,x,2": "3", "ROCR=10": "",
		"ROCR=" + strings.ToUpper(amd.UUID(5)) + ",GPU-04": "4 5", "ROCR=GPU-0": "", "ROCR=" + amd.UUID(1): "",
		"HIP=2": "4", "CUDA=2": "4", "HIP=2;CUDA=3": "4", "HIP=;CUDA=3": "5", "HIP=-1": "",
		"ROCR=4,2,3;HIP=0,2": "5 6", "ROCR=4,2;CUDA=1": "4", "ROCR=4,2;HIP=" + amd.UUID(4): "4", "ROCR=4;HIP=1": "", "ROCR=2,3;CUDA=2,3": "4 5", "ROCR=2;CUDA=": "4",
		"SLURM_JOB_ID=7;SLURM_JOB_GPUS=2,3;ROCR=2,3;HIP=0": "4 5", "SLURM_JOB_ID=7;SLURM_JOB_GPUS=2,3;ROCR=0": "0",
	} {
		variables := strings.NewReplacer("ROCR", "ROCR_VISIBLE_DEVICES", "HIP", "HIP_VISIBLE_DEVICES", "CUDA", "CUDA_VISIBLE_DEVICES").Replace(env)
		n := &node{T: t, root: root}
		reply := n.read(strings.Split(variables, ";")...)
		n.reader.Close()
		var found []string
		for _, gpu := range reply.GPUs {
			found = append(found, fmt.Sprint(*gpu.UtilPct))
		}
		same(t, env, strings.Join(found, " "), want)
		same(t, env+": fenced, or why not", reply.Fenced || strings.Contains(reply.Reason, "names none of the 10"), true)
	}
}

func TestErrorCountsDoNotJumpWhenABlockIsSilent(t *testing.T) {
	const silent = "Query currently inaccessible\n"
	n := newNode(t)
	for _, step := range []struct {
		memory, gfx string
		want        uint64
	}{{"ue: 4\nce: 0\n", silent, 4}, {silent, "ue: 9\nce: 0\n", 4}, {"ue: 5\nce: 0\n", "ue: 9\nce: 0\n", 5}} {
		n.show(with(amd.MI300X(), func(c *amd.Card) {
			c.Files = map[string]string{"ras/umc_err_count": step.memory, "ras/gfx_err_count": step.gfx}
		}))
		same(t, fmt.Sprint(step), *n.read().Health[0].ECCUncorrected, step.want)
	}
}

func TestACardThatSleepsOrIsLost(t *testing.T) {
	asleep := with(amd.MI300X(), func(c *amd.Card) {
		c.Files = map[string]string{"power/control": "auto\n", "power/runtime_status": "suspended\n"}
	})
	n := newNode(t, asleep, amd.MI300X())
	same(t, "asleep", describe(n.read().GPUs)[0], "0 AMD Instinct MI300X, 0 of a card: 0%, 150 of 192 GiB, 0 W, 0 MJ")
	rig.Must(t, os.RemoveAll(filepath.Join(n.root, amd.Dir(0))))
	reply := n.read()
	same(t, "lost", []bool{reply.GPUs[0].Lost, reply.Health[0].Lost, reply.GPUs[1].Lost}, []bool{true, true, false})
	same(t, "back", n.show(amd.MI300X(), amd.MI300X()).read().GPUs[0], atWork())
}

func FuzzTable(f *testing.F) {
	for revision := range 10 {
		f.Add(with(amd.MI300X(), func(c *amd.Card) { c.Revision, c.Partitions = revision, []uint64{1, 2} }).Table())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c := card{}
		c.table, _ = parseTable(data)
		c.throttleReasons()
		c.millijoules()
		if pct, ok := c.table.partitionBusy(1, 4); ok && pct > 100 {
			t.Fatalf("%v%% busy", pct)
		}
	})
}
