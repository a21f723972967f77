package procfs

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/tests/rig"
)

// No name can shift the fields that follow it.
func FuzzProgramName(f *testing.F) {
	for _, name := range []string{"", "bash", "a) R 1\n(b", "))((", "a very long name indeed"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		stat, err := parseStat(fmt.Appendf(nil, "7 (%s) S 3 4 5 0 -1 0 0 0 0 0 11 12 0 0 20 0 2 0 99 0 6 0\n", name))
		want := Stat{comm: stat.comm, state: 'S', Parent: 3, Group: 4, StartTicks: 99, Threads: 2, RSSPages: 6, own: cpuUsage{user: 11, system: 12}}
		if err != nil || stat != want || !strings.HasPrefix(name, stat.Name()) {
			t.Fatalf("got %+v, %v", stat, err)
		}
	})
}

// Each reader is given any text as its file. One that does not change adds nothing.
func FuzzReaders(f *testing.F) {
	names := []string{"stat", "meminfo", "loadavg", "diskstats", "net/dev", "self/mountstats", "self/mountinfo", "self/status", "self/stat", "self/io"}
	for _, name := range names {
		text, _ := os.ReadFile("/proc/" + name)
		f.Add(text)
	}
	f.Add([]byte("device s:/e mounted on /a with fstype nfs\n\tage: 0\n\tbytes: 1 2 3 4 5 6\n1 1 0:1 / /a rw - nfs s:/e rw\n"))
	f.Add([]byte("1 1 nvme0n1 1 1 1 1 1 1 1\n1 1 nvme0c0n1 1 1 1 1 1 1 1\n1 1 nvme 1 1 1 1 1 1 1\n"))
	fs := FS(f.TempDir())
	f.Fuzz(func(t *testing.T, text []byte) {
		files := map[string]string{}
		for _, name := range append(names[:8:8], "7/stat", "7/io", "7/status", "7/cmdline") {
			files["proc/"+name] = string(text)
		}
		rig.WriteFiles(t, string(fs), files)

		for _, cpu := range parseCPUTimes(text, nil) {
			if cpu.Since(cpu).Total() != 0 {
				t.Errorf("%+v spent time", cpu)
			}
		}
		if memory, ok := parseMeminfo(text); ok && memory.AvailableBytes > memory.TotalBytes {
			t.Errorf("memory %+v", memory)
		}
		if load, ok := parseFirstNumber(text); ok && (math.IsNaN(load) || math.IsInf(load, 0) || load < 0) {
			t.Errorf("load %v", load)
		}
		fs.Affinity()

		scanner := NewScanner(fs)
		defer scanner.Close()
		scanner.Scan([]int{7}, ScanOptions{Full: true, Memory: true, Baseline: true})
		if u := scanner.Scan([]int{7}, ScanOptions{Full: true, Memory: true}); u.Totals != [counters]uint64{} {
			t.Errorf("a process did %v", u.Totals)
		}

		network, disks, nfs := must(fs.OpenNetwork()), must(fs.OpenDisks()), must(fs.OpenNFS())
		defer func() { network.Close(); disks.Close(); nfs.Close() }()
		var traffic Traffic
		var local, remote kernelfile.Transfer
		for range 2 {
			traffic = must(network.Read())
			local, _, _ = disks.Read()
			remote, _ = nfs.Read(time.Now(), true)
		}
		// The kernel lists no device twice.
		once := bytes.Count(text, []byte{'\n'}) == 0
		if remote != (kernelfile.Transfer{}) || once && (traffic != Traffic{} || local != kernelfile.Transfer{}) {
			t.Errorf("moved %v, %v and %v", traffic, local, remote)
		}
	})
}
