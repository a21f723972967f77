package nvml

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

func uuids(reply wire.Reply) (all []string) {
	for _, gpu := range reply.GPUs {
		all = append(all, gpu.UUID)
	}
	return all
}

func TestMIGInstances(t *testing.T) {
	t.Parallel()
	scene := []string{H100(0, busy), MIG(0, 1, "sm_active=99"), MIG(0, 2, "mem_used=700 sm_active=40 pcie_rx_mib=9"), MIG(0, 9, "mem_used=900"), H100(1)}
	s := open(t, nil, scene...)
	reply := s.readTwice("CUDA_VISIBLE_DEVICES=" + MIGUUID(0, 2) + ",MIG-" + UUID(0) + "/9/0")
	instance := func(gi int, used uint64) schema.GPU {
		return schema.GPU{
			UUID: MIGUUID(0, gi), ParentUUID: UUID(0), Name: "NVIDIA H100 80GB HBM3 MIG 1g.10gb",
			MemUsedBytes: &used, MemTotalBytes: new(uint64(10468982784)),
			SMClockMHz: new(1755.0), TempC: new(61.0), MemTempC: new(67.0), ThrottleReasons: []string{"power_cap", "thermal"},
		}
	}
	first := instance(2, 700)
	first.PowerWatts, first.PowerLimitWatts, first.GPUWork = new(312.5), new(700.0), schema.GPUWork{SMActivePct: new(40.0), WorkSource: "gpm"}
	same(t, "instances", reply.GPUs, []wire.GPU{{GPU: first, Millijoules: new(uint64(123456789))}, {GPU: instance(9, 900)}})
	same(t, "the card's errors count once", []*uint64{reply.Health[0].ECCUncorrected, reply.Health[1].ECCUncorrected}, []*uint64{new(uint64(2)), nil})

	scene[1], scene[3] = MIG(0, 1, "xid=13@0.03"), MIG(0, 9, "xid=31@0.06")
	reply = s.change(func(r wire.Reply) bool { return r.XIDs != nil }, scene...)
	same(t, "XIDs, without the neighbour's", reply.XIDs, []schema.XID{{UUID: MIGUUID(0, 9), XID: 31}})
}

func TestADeviceCgroupThatRefusesHandles(t *testing.T) {
	reply := open(t, nil, V100(0, "all=denied"), V100(1), V100(2, "all=denied"), V100(3)).read("CUDA_VISIBLE_DEVICES=1")
	same(t, "the second that can be opened", fmt.Sprint(uuids(reply), reply.GPUs[0].Index, reply.Fenced), fmt.Sprint([]string{UUID(3)}, 3, true))
}

func TestALostGPULeavesTheOthers(t *testing.T) {
	t.Parallel()
	s := open(t, nil, H100(0), H100(1))
	s.read()
	reply := s.change(func(r wire.Reply) bool { return r.GPUs[0].Lost }, H100(0, "all=lost"), H100(1, "util=50"))
	same(t, "the lost one", reply.GPUs[0].GPU, schema.GPU{UUID: UUID(0), Name: "NVIDIA H100 80GB HBM3"})
	same(t, "its health, unasked", reply.Health[0], schema.GPUHealth{UUID: UUID(0), Lost: true})
	same(t, "the other", *reply.GPUs[1].UtilPct, 50)
	s.change(func(r wire.Reply) bool { return r.GPUs[0].UtilPct != nil }, H100(0), H100(1))
}

func TestAGPUThatWasLostBeforeTheStart(t *testing.T) {
	reply := open(t, nil, V100(0, "all=lost"), V100(1), V100(2)).read("CUDA_VISIBLE_DEVICES=0,1")
	same(t, "the others keep their numbers", uuids(reply), []string{UUID(1)})
	holds(t, reply.Reason, "GPU 0 (the GPU is lost)")
}

func TestWhyThereIsNoReading(t *testing.T) {
	for scene, want := range map[string]string{
		"driver init=unloaded":             "unavailable: NVML cannot start: the driver is not loaded",
		"driver init=mismatch":             "unavailable: NVML cannot start: the library and the driver are of different versions",
		"driver init=unknown":              "failed: NVML cannot start: NVML error 999",
		"":                                 "unavailable: the driver shows the job no GPU",
		V100(0):                            "unavailable: CUDA_VISIBLE_DEVICES names none of the 1",
		"gpu\n" + V100(1, "all=lost"):      "failed: left out: GPU 1 (the GPU is lost)",
		"gpu\n" + V100(1, "temp=unloaded"): "failed: the driver is not loaded",
	} {
		reply := open(t, nil, scene).read("CUDA_VISIBLE_DEVICES=1")
		if got := reply.Status + ": " + reply.Reason; !strings.HasPrefix(got, want) || !reply.Final {
			t.Errorf("%s: %q, want %q", scene, got, want)
		}
	}
}
