package sampler

import (
	"fmt"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// procStat is /proc/PID/stat. Times are in ticks of 10 ms.
func procStat(pid, parent, start, own, reaped int) string {
	return fmt.Sprintf("%d (model) S %d 1 1 0 -1 0 0 0 0 0 %d 0 %d 0 20 0 1 0 %d 0 2 0\n", pid, parent, own, reaped, start)
}

// startTree measures the descendants of process 10, on 4 of a node's 8 CPUs.
func startTree(t *testing.T, laid files) *node {
	n := newNode(t)
	rig.WriteFiles(t, n.root, files{
		"proc/10/stat": procStat(10, 1, 0, 0, 0), "proc/self/status": "Cpus_allowed_list:\t0-3\n", "sys/devices/system/cpu/online": "0-7\n",
	})
	rig.WriteFiles(t, n.root, laid)
	n.start(Config{})
	n.Follow(Root{PID: 10, Counted: true})
	return n
}

func TestCPUTimeThatIsFoundLateStaysWithinTheCPUsAndIsNotLost(t *testing.T) {
	for name, c := range map[string]struct {
		found files
		total float64
		pcts  []float64
	}{
		"a process that began in the window":     {files{"proc/11/stat": procStat(11, 10, 9950, 150, 0)}, 1.5, []float64{150}},
		"a process that ran unseen for 20 s":     {files{"proc/11/stat": procStat(11, 10, 8000, 1500, 500)}, 20, []float64{400, 400, 400, 400, 400}},
		"a reaped child that was never seen":     {files{"proc/10/stat": procStat(10, 1, 0, 0, 1000)}, 10, []float64{400, 400, 200}},
		"a process that widened its affinity":    {files{"proc/10/stat": procStat(10, 1, 0, 600, 0)}, 6, []float64{600}},
		"a late scan of a process on all 8 CPUs": {files{"proc/10/stat": procStat(10, 1, 0, 1000, 0)}, 10, []float64{800, 200}},
	} {
		t.Run(name, func(t *testing.T) {
			n := startTree(t, files{"proc/uptime": "100.00 1.00\n"})
			n.tick(0, 0, 0)
			rig.WriteFiles(t, n.root, c.found)
			for _, pct := range c.pcts {
				n.tick(pct, c.total, 0)
			}
			n.tick(0, c.total, 0)
		})
	}
}

const hugePool = "sys/kernel/mm/hugepages/hugepages-2048kB/"

func TestAProcessTreesWorkingMemory(t *testing.T) {
	for name, c := range map[string]struct {
		status  string
		wantKiB uint64
	}{
		"anonymous and shared": {"VmLck: 0 kB\nVmRSS: 900 kB\nRssAnon: 100 kB\nRssFile: 500 kB\nRssShmem: 300 kB\n", 400},
		"a locked file":        {"VmLck: 200 kB\nVmRSS: 600 kB\nRssAnon: 100 kB\nRssFile: 500 kB\n", 300},
		"everything locked":    {"VmLck: 9000 kB\nVmRSS: 600 kB\nRssAnon: 100 kB\nRssFile: 500 kB\n", 600},
		"huge pages, tables":   {"VmRSS: 100 kB\nRssFile: 0 kB\nVmPTE: 8 kB\nHugetlbPages: 4096 kB\n", 4204},
		"before Linux 4.5":     {"VmRSS: 600 kB\n", 600},
	} {
		n := startTree(t, files{"proc/10/status": c.status, hugePool + "nr_hugepages": "5", hugePool + "free_hugepages": "0"})
		n.want(name, fmt.Sprint(c.wantKiB<<10), n.then(nil).MemWorkingBytes)
	}
}

func TestProcessesShowWhatACgroupLeavesOut(t *testing.T) {
	const mib = 1 << 20
	n := newNode(t)
	n.has(0, 10*mib, 0)
	status := "VmPTE: 20480 kB\nHugetlbPages: 102400 kB\n"
	rig.WriteFiles(t, n.root, files{
		jobDir + "/cgroup.procs": "10\n11\n", jobDir + "/memory.swap.current": "0", jobDir + "/memory.stat": fmt.Sprintln("anon", 10*mib),
		"proc/10/stat": procStat(10, 1, 0, 0, 0), "proc/11/stat": procStat(11, 10, 0, 0, 0), "proc/10/status": status, "proc/11/status": status,
		hugePool + "nr_hugepages": "80", hugePool + "free_hugepages": "30",
	})
	n.start(Config{})
	n.want("100 MiB of huge pages that two processes share", fmt.Sprint(110*mib), n.then(nil).MemWorkingBytes)
	n.want("the same, freed", fmt.Sprint(10*mib), n.then(files{hugePool + "free_hugepages": "80"}).MemWorkingBytes)
	n.want("page tables, among 90 MiB of kernel memory", fmt.Sprint(50*mib), n.after(maxScanPeriod, files{jobDir + "/memory.current": fmt.Sprint(100 * mib)}).MemWorkingBytes)
	reported := fmt.Sprintf("anon %d\npagetables %d\nhugetlb %d\n", 10*mib, 40*mib, 100*mib)
	n.want("both reported by the cgroup", fmt.Sprint(150*mib), n.then(files{jobDir + "/memory.stat": reported, hugePool + "free_hugepages": "30"}).MemWorkingBytes)
}
