package sampler

import (
	"fmt"
	"testing"
)

func pmCounters(freshness, node, cpu, memory, accel int) files {
	line := func(joules int) string { return fmt.Sprintf("%d J 1700000000123456 us\n", joules) }
	const dir = "sys/cray/pm_counters/"
	return files{
		dir + "freshness": fmt.Sprintln(freshness), dir + "energy": line(node), dir + "cpu_energy": line(cpu), dir + "cpu0_energy": line(cpu),
		dir + "memory_energy": line(memory), dir + "accel0_energy": line(accel), dir + "accel1_energy": line(accel), dir + "power": "900 W 1 us\n",
	}
}

func TestCrayEnergy(t *testing.T) {
	n := startWith(t, pmCounters(1, 90_000_000, 20_000_000, 5_000_000, 30_000_000))
	check := func(what, wanted string, changed files) {
		t.Helper()
		s := n.then(changed)
		n.want(what, wanted, s.NodeEnergyJoules, s.CPUEnergyJoules, s.DRAMEnergyJoules, s.NodeAccelEnergyJoules)
	}
	check("a second", "1000,250,50,600", pmCounters(11, 90_001_000, 20_000_200, 5_000_050, 30_000_300))
	check("the controller restarts", "1500,360,60,800", pmCounters(1, 500, 100, 10, 100))
	n.wantSource("energy", "ok", "")
	for range 6 {
		n.then(nil)
	}
	check("stale", "null,null,null,null", nil)
	n.wantSource("energy", "failed", "no longer refreshed")
	check("it goes on", "2500,360,60,800", pmCounters(90, 1500, 100, 10, 100))
}

func TestSlingshot(t *testing.T) {
	adapter := func(name string, received, sent uint64) files {
		dir := "sys/class/cxi/" + name + "/device/"
		return files{
			dir + "telemetry/hni_sts_rx_ok_octets": fmt.Sprintf("%d@1700000000.123456789\n", received),
			dir + "telemetry/hni_sts_tx_ok_octets": fmt.Sprintf("%d@1700000000.123456789\n", sent),
			dir + "properties/link":                "1\n", dir + "properties/speed": "200000\n",
		}
	}
	n := startWith(t, together(adapter("cxi0", 5e15, 1000), adapter("cxi1", 0, 0)))
	s := n.then(together(adapter("cxi0", 5e15+700, 1200), adapter("cxi1", 1<<32-1, 5)))
	n.want("both adapters", "4294967995,205,null", s.IBRecvBytesTotal, s.IBSentBytesTotal, s.IBErrorsTotal)
	n.wantSource("infiniband", "ok", "")
}

func TestWhatCannotBeMeasuredIsNamed(t *testing.T) {
	n := startWith(t, files{"sys/class/bxi/bxi0/uevent": "", "proc/self/mountinfo": "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n" +
		"2 1 0:50 / /home rw - gpfs home rw\n3 1 0:51 / /work rw - gpfs work rw\n4 1 0:52 / /gpfs rw - beegfs beegfs_nodev rw\n"})
	n.then(nil)
	n.wantSource("other-fs", "unavailable", "traffic over GPFS, BeeGFS;")
	n.wantSource("other-fabric", "unavailable", "BXI")
}
