package sampler

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

type files = map[string]string

// startWith lays out a node and reads its baseline.
func startWith(t *testing.T, laid files) *node {
	n := newNode(t)
	n.has(0, 0, 0)
	rig.WriteFiles(t, n.root, laid)
	n.start(Config{})
	return n
}

// after changes some files, and returns the sample of a tick that comes d later.
func (n *node) after(d time.Duration, changed files) *schema.Sample {
	rig.WriteFiles(n.T, n.root, changed)
	n.now = n.now.Add(d)
	return n.Sample(n.now, false)
}

func (n *node) then(changed files) *schema.Sample { return n.after(time.Second, changed) }

// want compares with JSON, in which absent and zero differ plainly.
func (n *node) want(what, wanted string, got ...any) {
	n.Helper()
	text, err := json.Marshal(got)
	rig.Must(n.T, err)
	if string(text) != "["+wanted+"]" {
		n.Errorf("%s:\n got %s\nwant [%s]", what, text, wanted)
	}
}

func (n *node) wantSource(name, status, reason string) {
	n.Helper()
	for _, s := range n.sources.current {
		if s.Name == name {
			if s.Status != status || !strings.Contains(s.Reason, reason) || reason == "" && s.Reason != "" ||
				status == schema.StatusOK && s.Scope != schema.ScopeNode {
				n.Errorf("got %+v, want %s with %q", s, status, reason)
			}
			return
		}
	}
	n.Errorf("nothing is said of %s", name)
}

func TestTimeOnTheJobsCPUsIsAnyonesOnThoseAlone(t *testing.T) {
	stat := func(ticks int) files {
		return files{"proc/stat": fmt.Sprintf("cpu0 %[1]d 0 0 0 0 0 0 0\ncpu1 %[1]d 0 %[1]d 900 0 0 0 0\ncpu2 %[1]d 0 0 0 0 0 0 0\n", ticks)}
	}
	n := startWith(t, stat(1000))
	n.want("an idle job on CPUs 1 and 2", "0.75,2.25", n.then(stat(1025)).CpusetCPUSec, n.then(stat(1075)).CpusetCPUSec)
}

func TestNodeCPU(t *testing.T) {
	// The columns: user nice system idle iowait irq softirq steal guest guest_nice.
	stat := func(lines ...string) files {
		return files{"proc/stat": "cpu  1 1 1 1 1 1 1 1 1 1\n" + strings.Join(lines, "\n") + "\nintr 1\n"}
	}
	n := startWith(t, stat("cpu0 100 0 0 100 50 0 0 0 0 0", "cpu1 0 0 0 0 0 0 0 0 0 0", "cpu8 0 0 0 0 0 0 0 0 0 0"))
	check := func(what, wanted string, lines ...string) {
		t.Helper()
		s := n.then(stat(lines...))
		n.want(what, wanted, s.NodeCPUUserPct, s.NodeCPUSystemPct, s.NodeCPUIOWaitPct, s.NodeCPUStealPct, s.NodeCPUBusiestCorePct)
	}
	check("CPU 1 goes offline; guest time is in user time already", "30,15,10,5,80",
		"cpu0 140 10 10 110 60 5 15 0 30 10", "cpu8 10 0 0 70 10 0 0 10 0 0")
	check("CPU 1 comes back with a past; iowait falls, into idle", "25,0,0,0,50",
		"cpu0 190 10 10 180 40 5 15 0 30 10", "cpu1 900 0 0 0 0 0 0 0 0 0", "cpu8 10 0 0 170 10 0 0 10 0 0")
	check("idle falls", "100,0,0,0,100",
		"cpu0 200 10 10 170 40 5 15 0 30 10", "cpu1 900 0 0 0 0 0 0 0 0 0", "cpu8 10 0 0 170 10 0 0 10 0 0")
	check("no tick of the kernel's", "null,null,null,null,null", "cpu0 200 10 10 170 40 5 15 0 30 10")
	n.wantSource("node-cpu", "ok", "")
}

func TestLoadAndMemory(t *testing.T) {
	n := startWith(t, files{"proc/loadavg": "0.00 0 0 1/2 3\n", "proc/meminfo": "MemTotal: 1 kB\nMemAvailable: 1 kB\n"})
	s := n.after(slowInterval, files{"proc/loadavg": "47.25 1.00 2.00 3/900 77\n", "proc/meminfo": "MemTotal:  1000 kB\nMemFree: 10 kB\nMemAvailable:  600 kB\n"})
	n.want("load, total and used", "47.25,1024000,409600", s.NodeLoad1, s.NodeMemTotalBytes, s.NodeMemUsedBytes)
	s = n.after(slowInterval, files{"proc/loadavg": "NaN\n", "proc/meminfo": "MemTotal: 1000 kB\n"})
	n.want("from damaged files", "null,null,null", s.NodeLoad1, s.NodeMemTotalBytes, s.NodeMemUsedBytes)
	n.wantSource("node-memory", "failed", "meminfo")
}

func diskstats(sectors int, names string) files {
	var text strings.Builder
	for name := range strings.FieldsSeq(names) {
		fmt.Fprintf(&text, "   8  0 %s 1 1 %d 1 1 1 %d 1 0 1 1 9 9 9 9 9 9\n", name, sectors, 2*sectors)
	}
	return files{"proc/diskstats": text.String()}
}

func TestEachDiskCountsOnce(t *testing.T) {
	for names, disks := range map[string]int{
		"sda sda1 sda2 sdaa sdaa1 dm-0 md127 md127p1 loop0 loop0p1 zram0 ram1": 2,
		"sdp sdp1":                              1,
		"nvme0n1 nvme0n1p1 nvme0n11 nvme1n1":    3,
		"nvme0n1 nvme0n1p2 nvme0c0n1 nvme0c1n1": 2,
		"mmcblk0 mmcblk0p1 xvda1":               2,
	} {
		n := startWith(t, diskstats(1000, names))
		s := n.after(slowInterval, diskstats(1010, names))
		n.want(names, fmt.Sprint(disks*5120, ",", disks*10240), s.NodeDiskReadBytesTotal, s.NodeDiskWriteBytesTotal)
	}
}

func TestDisksThatComeAndGo(t *testing.T) {
	n := startWith(t, diskstats(1000, "sda"))
	n.after(slowInterval, diskstats(1010, "sda sdb"))
	n.after(slowInterval, diskstats(5, "sda"))
	n.want("a new disk's past is left out, and a fall adds nothing", "6144", n.after(slowInterval, diskstats(7, "sda")).NodeDiskReadBytesTotal)

	n = startWith(t, diskstats(1, "loop0"))
	n.want("a diskless node", "null", n.after(slowInterval, diskstats(2, "loop0")).NodeDiskReadBytesTotal)
	n.wantSource("node-disk", "unavailable", "no disk")
}

func TestOnlyIdleDisksAreReadSeldom(t *testing.T) {
	n := startWith(t, diskstats(0, "sda"))
	var read []uint64
	for _, mib := range []int{0, 0, 0, 1, 2, 3, 4, 4, 5} {
		read = append(read, *n.then(diskstats(mib<<11, "sda")).NodeDiskReadBytesTotal>>20)
	}
	n.want("MiB at each tick, and at a mark", "[0,0,0,0,2,3,4,4,4],5", read, *n.Sample(n.now, true).NodeDiskReadBytesTotal>>20)
}

func TestEveryAbsentSourceSaysWhatToDo(t *testing.T) {
	n := startWith(t, nil)
	for name := range strings.FieldsSeq("network node-cpu node-memory node-disk infiniband lustre nfs energy temperature") {
		n.wantSource(name, "unavailable", "; ")
	}
	s := n.then(nil)
	n.want("what was not measured", `{},{}`, s.NodeState, schema.Counters{
		NodeDiskReadBytesTotal: s.NodeDiskReadBytesTotal, IBRecvBytesTotal: s.IBRecvBytesTotal, IBErrorsTotal: s.IBErrorsTotal,
		LustreReadBytesTotal: s.LustreReadBytesTotal, NFSReadBytesTotal: s.NFSReadBytesTotal, CPUEnergyJoules: s.CPUEnergyJoules,
	})
}

func TestEverySourceCanBeDisabled(t *testing.T) {
	n := newNode(t)
	for _, laid := range []files{
		diskstats(1, "sda"), ibPort("mlx5_0", 1, 1), lustreStats(lustreDir, 1, 1), raplZone("0", "package-0", 1),
		nfsMounts(nfsMount{"/a", "0:1", 5, 5}), sensors("0", "coretemp", "Package id 0=50000"),
		{"proc/stat": "cpu0 1 1 1 1\n", "proc/loadavg": "1.0", "proc/meminfo": "MemTotal: 2\nMemAvailable: 1\n"},
	} {
		rig.WriteFiles(t, n.root, laid)
	}
	n.start(Config{Disabled: Names()})
	n.StartProfile()
	n.Watch([]Directory{{"output", n.root}})
	s := n.then(files{"proc/stat": "cpu0 9 9 9 9\n"})
	n.want("values and events", "{},{},null", s.NodeState, s.Counters, n.Events(End))
	for _, name := range Names()[1:] {
		if name != schema.SourceCpuset {
			n.wantSource(name, "disabled", "")
		}
	}
}
