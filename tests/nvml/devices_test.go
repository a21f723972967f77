package nvml

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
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
			UUID: MIGUUID(0, gi), ParentUUID: UUID(0), Name: "NVIDIA H100 80GB HBM3 MIG 1g.10gb", CardShare: 0.1429,
			MemUsedBytes: &used, MemTotalBytes: new(uint64(10468982784)),
			SMClockMHz: new(1755.0), TempC: new(61.0), MemTempC: new(67.0), ThrottleReasons: []string{"power_cap", "thermal"},
		}
	}
	first := instance(2, 700)
	first.PowerWatts, first.PowerLimitWatts, first.GPUWork = new(312.5), new(700.0), schema.GPUWork{SMActivePct: new(40.0), WorkSource: "gpm"}
	same(t, "instances", reply.GPUs, []wire.GPU{{GPU: first, Millijoules: new(uint64(123456789))}, {GPU: instance(9, 900)}})
	same(t, "the card's errors count once", []*uint64{reply.Health[0].ECCUncorrected, reply.Health[1].ECCUncorrected}, []*uint64{new(uint64(2)), nil})

	if os.Geteuid() != 0 {
		return // only root gets an instance's XIDs
	}
	scene[1], scene[3] = MIG(0, 1, "xid=13@0.03"), MIG(0, 9, "xid=31@0.06")
	reply = s.change(func(r wire.Reply) bool { return r.XIDs != nil }, scene...)
	same(t, "XIDs, without the neighbour's", reply.XIDs, []schema.XID{{UUID: MIGUUID(0, 9), XID: 31}})
}

func TestAUserGetsOnlyTheXIDsOfTheWholeCard(t *testing.T) {
	t.Parallel()
	probe := exec.Command(built(t)+"/jobmon-probe", wire.ServeFlag)
	if os.Geteuid() == 0 {
		probe.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		rig.Must(t, errors.Join(os.Chmod(built(t), 0o755), os.Chmod(filepath.Dir(t.TempDir()), 0o755)))
	}
	s := start(t, probe, built(t), H100(0), MIG(0, 1))
	holds(t, s.read().Reason, "a MIG instance's own XIDs (without privileges")
	reply := s.change(func(r wire.Reply) bool { return r.XIDs != nil }, H100(0, "xid=79@0.09"), MIG(0, 1, "xid=31@0.03"))
	same(t, "XIDs", reply.XIDs, []schema.XID{{UUID: MIGUUID(0, 1), XID: 79}})
}

func TestASitesProbeOpensOnlyTheJobsCards(t *testing.T) {
	const unstarted = "proc_uuid=GPU-????????-????-????-????-????????????"
	cards := []string{V100(0, "minor=2", unstarted), V100(1, "minor=3"), V100(2, "minor=0"), V100(3, "minor=1")}
	numbers := func(list, order string) wire.Request {
		return wire.Request{Masks: []gpumask.Mask{{Allocated: list, ByUnit: true, Numbering: gpumask.Numbering{Order: order}}}}
	}
	for name, c := range map[string]struct {
		request      wire.Request
		scene        []string
		read, opened string
	}{
		"by bus":                   {numbers("1", gpumask.ByBus), cards, "1", "1"},
		"by file":                  {numbers("1,2", gpumask.ByFile), cards, "03", "03"},
		"in an unknown order":      {numbers("1", gpumask.BusOrFile), cards, "", ""},
		"by UUID":                  {wire.Request{Masks: []gpumask.Mask{{Set: true, Visible: UUID(0)}}}, cards, "0", "0"},
		"after a restart":          {wire.Request{Known: []string{UUID(2)}}, cards, "2", "2"},
		"past a card in MIG mode":  {numbers("2", gpumask.ByBus), []string{H100(0), MIG(0, 1), MIG(0, 2), H100(1), H100(2)}, "1", "01"},
		"beside a card that hangs": {numbers("0", gpumask.ByBus), []string{V100(0), V100(1, "all=hang")}, "0", "0"},
		"if the driver cannot":     {numbers("1", gpumask.ByBus), []string{"driver must_attach", V100(0), V100(1)}, "1", "01"},
	} {
		root := t.TempDir()
		rig.WriteFiles(t, root, ProcFiles(c.scene...))
		c.request.Site, c.request.Sysroot = true, root
		reply := open(t, nil, append(slices.Clone(c.scene), "driver opened="+root+"/opened")...).ask(c.request)
		numbered := func(uuids []string) (digits string) {
			for _, uuid := range slices.Compact(slices.Sorted(slices.Values(uuids))) {
				digits += uuid[len("GPU-"):][:1]
			}
			return digits
		}
		same(t, name+": "+reply.Reason, []string{numbered(uuids(reply)), numbered(strings.Fields(rig.Text(root, "opened")))}, []string{c.read, c.opened})
	}
}

func TestMemoryThatTheHostManages(t *testing.T) {
	const leftBehind = "numa_node=4 mem_used=70000000000"
	gpus := open(t, nil, H100(0, leftBehind, "processes=2 process_mem=1000"), H100(1, leftBehind, "processes=0"), H100(2, leftBehind), H100(3, "mem_used=5")).read().GPUs
	var used []*uint64
	for _, gpu := range gpus {
		used = append(used, gpu.MemUsedBytes)
	}
	same(t, "used", used, []*uint64{new(uint64(2000)), new(uint64(0)), nil, new(uint64(5))})
	same(t, "kinds", []string{gpus[0].MemKind, gpus[3].MemKind}, []string{schema.GPUMemNUMA, ""})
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
