package procfs

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"testing"

	"github.com/shirou/gopsutil/v3/common"
	"github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/disk"
	"github.com/shirou/gopsutil/v3/load"
	"github.com/shirou/gopsutil/v3/mem"
	"github.com/shirou/gopsutil/v3/net"
	peer "github.com/shirou/gopsutil/v3/process"

	"github.com/jobmon/jobmon/tests/rig"
)

// snapshot copies files of the running kernel's, so that both readers see the same text.
func snapshot(t *testing.T, names ...string) (FS, context.Context) {
	t.Helper()
	root := t.TempDir()
	for _, name := range names {
		text, err := os.ReadFile("/proc/" + name)
		rig.Must(t, err)
		rig.WriteFiles(t, root, map[string]string{"proc/" + name: string(text)})
	}
	return FS(root), context.WithValue(t.Context(), common.EnvKey, common.EnvMap{common.HostProcEnvKey: root + "/proc"})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ticks(seconds float64) uint64 { return uint64(math.Round(seconds * 100)) }

func TestProcessAgreesWithGopsutil(t *testing.T) {
	rig.Must(t, exec.Command("sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done").Run()) // so that there is a reaped child
	pid := os.Getpid()
	own := func(name string) string { return fmt.Sprintf("%d/%s", pid, name) }
	fs, ctx := snapshot(t, "stat", "uptime", own("stat"), own("io"), own("status"), own("statm"), own("comm"))
	p := &peer.Process{Pid: int32(pid)}
	stat := must(fs.Stat(pid))
	times, faults, io := must(p.TimesWithContext(ctx)), must(p.PageFaultsWithContext(ctx)), must(p.IOCountersWithContext(ctx))
	var rchar, wchar uint64 // gopsutil leaves these out
	must(fmt.Sscanf(rig.Text(string(fs), "proc", own("io")), "rchar: %d\nwchar: %d", &rchar, &wchar))
	scanner := NewScanner(fs)
	scanner.ownName = "another"
	u := scanner.Scan([]int{pid}, ScanOptions{Full: true, Memory: true})
	for name, pair := range map[string][2]uint64{
		"parent":       {uint64(stat.Parent), uint64(must(p.PpidWithContext(ctx)))},
		"user time":    {stat.own.user, ticks(times.User)},
		"system time":  {stat.own.system, ticks(times.System)},
		"minor faults": {u.Totals[MinorFaults], faults.MinorFaults + faults.ChildMinorFaults},
		"major faults": {u.Totals[MajorFaults], faults.MajorFaults + faults.ChildMajorFaults},
		"threads":      {u.Threads, uint64(must(p.NumThreadsWithContext(ctx)))},
		"read calls":   {u.Totals[ReadCalls], io.ReadCount},
		"write calls":  {u.Totals[WriteCalls], io.WriteCount},
		"bytes read":   {u.Totals[ReadCallBytes], rchar},
		"bytes out":    {u.Totals[WriteCallBytes], wchar},
		"disk reads":   {u.Totals[ReadBytes], io.ReadBytes},
		"disk writes":  {u.Totals[WriteBytes], io.WriteBytes},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: we read %d and gopsutil %d", name, pair[0], pair[1])
		}
	}
	if name := must(p.NameWithContext(ctx)); stat.Name() != name || faults.ChildMinorFaults == 0 || rchar == 0 {
		t.Errorf("names %q and %q; child faults %d; bytes read %d", stat.Name(), name, faults.ChildMinorFaults, rchar)
	}
}

// These are counted from other files than gopsutil's, so the process must be at rest.
func TestMemoryAndDescriptorsAgreeWithGopsutil(t *testing.T) {
	sleeper := exec.Command("sleep", "60")
	rig.Must(t, sleeper.Start())
	defer func() { _, _ = sleeper.Process.Kill(), sleeper.Wait() }()
	p := &peer.Process{Pid: int32(sleeper.Process.Pid)}
	rig.Eventually(t, "sleep to sleep", func() bool { return must(p.Status())[0] == peer.Sleep })
	u := NewScanner("").Scan([]int{sleeper.Process.Pid}, ScanOptions{Full: true, Memory: true})
	if want := must(p.NumFDs()); u.Descriptors != uint64(want) || want < 3 {
		t.Errorf("we count %d descriptors and gopsutil %d", u.Descriptors, want)
	}
	memory := must(p.MemoryInfoEx())
	if anon := memory.RSS - memory.Shared; u.WorkingBytes != anon || anon == 0 {
		t.Errorf("working memory is %d, and gopsutil's anonymous memory %d", u.WorkingBytes, anon)
	}
	// stat gives the kernel's quick count, which lags by a batch of pages for each CPU.
	rig.Between(t, "RSS", u.RSSBytes, 1, memory.RSS+1<<20)
}

func TestCPUTimesAgreeWithGopsutil(t *testing.T) {
	fs, ctx := snapshot(t, "stat")
	ours, theirs := must(must(fs.OpenCPUTimes()).Read(nil)), must(cpu.TimesWithContext(ctx, true))
	if len(theirs) == 0 {
		t.Fatal("gopsutil reads no CPU")
	}
	for _, c := range theirs {
		var id int
		must(fmt.Sscanf(c.CPU, "cpu%d", &id))
		want := CPUTicks{
			Online: true, User: ticks(c.User + c.Nice), System: ticks(c.System + c.Irq + c.Softirq),
			Idle: ticks(c.Idle + c.Iowait), IOWait: ticks(c.Iowait), Steal: ticks(c.Steal),
		}
		if ours[id] != want {
			t.Errorf("%s: we read %+v and gopsutil %+v", c.CPU, ours[id], want)
		}
	}
}

func TestNetworkAgreesWithGopsutil(t *testing.T) {
	fs, ctx := snapshot(t, "net/dev")
	text := rig.Text(string(fs), "proc/net/dev") + "  ib0:12345678901 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n"
	rig.WriteFiles(t, string(fs), map[string]string{"proc/net/dev": text})
	ours := must(fs.OpenNetwork())
	for _, c := range must(net.IOCountersWithContext(ctx, true)) {
		want := Traffic{RecvBytes: c.BytesRecv, RecvPackets: c.PacketsRecv, SentBytes: c.BytesSent, SentPackets: c.PacketsSent}
		if c.Name != "lo" && ours.links[c.Name].last != want {
			t.Errorf("%s: we read %+v and gopsutil %+v", c.Name, ours.links[c.Name].last, want)
		}
	}
}

func TestNodeAgreesWithGopsutil(t *testing.T) {
	fs, ctx := snapshot(t, "meminfo", "loadavg", "diskstats")
	memory := must(mem.VirtualMemoryWithContext(ctx))
	if ours := must(must(fs.OpenMemory()).Read()); ours != (Memory{memory.Total, memory.Available}) || ours.TotalBytes == 0 {
		t.Errorf("memory: we read %+v and gopsutil %+v", ours, memory)
	}
	if ours, theirs := must(must(fs.OpenLoad()).Read()), must(load.AvgWithContext(ctx)); ours != theirs.Load1 {
		t.Errorf("load: we read %v and gopsutil %v", ours, theirs.Load1)
	}
	text := rig.Text(string(fs), "proc/diskstats") + " 8 0 sdzz 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17\n"
	rig.WriteFiles(t, string(fs), map[string]string{"proc/diskstats": text})
	disks := must(fs.OpenDisks())
	_, _, err := disks.Read()
	rig.Must(t, err)
	for name, c := range must(disk.IOCountersWithContext(ctx)) {
		if ours := disks.devices[name].last; ours.ReadBytes != c.ReadBytes || ours.WriteBytes != c.WriteBytes {
			t.Errorf("%s: we read %+v and gopsutil %+v", name, ours, c)
		}
	}
}
