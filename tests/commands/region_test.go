package commands

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestRegionsAddUpAndLeaveOutTheRest(t *testing.T) {
	b := newBench(t)
	b.run(regions).wantStatus(0).wantStdout("2\n1\n")
	job := b.job()
	m, node := job.Whole(t, "completed"), job.Nodes[0]
	rig.Between(t, "CPU time", m.CPUCoreSeconds, 0.76, 1.6)
	rig.Between(t, "peak memory", m.MemPeakBytesMaxNode, 50<<20, 120<<20)
	rig.Between(t, "duration", m.DurationSec-node.Ends[0].DurationSec-node.Ends[1].DurationSec, -1e-6, 1e-6)
	want(t, "marks", strings.Join(node.Marks, ","), "first,two words")
	b.wantNothingLeft()
}

// The counts are of summaries: the merged one goes when a region begins.
const regions = `set -e
	workload spin 1; workload hold 300 0
	jobmon start --interval 0.1; jobmon mark first; workload spin 0.4; workload hold 50 0.5; jobmon stop --status 1
	ls *.summary.json | wc -l; workload spin 1; workload hold 300 0
	jobmon start; jobmon mark two words; ls *.summary.json | wc -l; workload spin 0.4; jobmon stop --status 0
	workload spin 1`

func TestScriptsDoNotStopOrMarkEachOther(t *testing.T) {
	b := newBench(t)
	first := b.start(`jobmon start; echo ready >ready; until [ -e go ]; do sleep 0.05; done; jobmon stop --quiet --status 0; :`)
	b.awaitFile("ready", "ready")
	b.run(`jobmon mark x; jobmon stop; jobmon mark; echo $?; jobmon stop --strict 2>&-; echo $?`).
		wantStdout("0\n1\n").wantMessages("is lost", "nothing to stop", "needs a name")
	b.write(map[string]string{"go": ""})
	first.wait().wantMessages()
	want(t, "marks", len(b.job().Nodes[0].Marks), 0)
}

// follower reads as a dashboard does. It knows the manifest and byte offsets, and nothing of ours.
type follower struct {
	offsets map[string]int64
	seen    []float64
}

func (f *follower) poll(t *testing.T, dir string) {
	manifests, _ := filepath.Glob(dir + "/*.manifest.json")
	if manifests == nil {
		return
	}
	for _, entry := range rig.Decode[struct{ Files []struct{ Log string } }](t, rig.Text(manifests[0])).Files {
		file, err := os.Open(filepath.Join(dir, entry.Log))
		if err != nil {
			continue // the node is still starting
		}
		fresh, _ := io.ReadAll(io.NewSectionReader(file, f.offsets[entry.Log], 1<<30))
		rig.Must(t, file.Close())
		whole := string(fresh[:strings.LastIndex(string(fresh), "\n")+1])
		f.offsets[entry.Log] += int64(len(whole))
		for line := range strings.Lines(whole) {
			if record := rig.Decode[struct {
				Event string
				T     float64
			}](t, line); record.Event == "job_log" {
				f.seen = append(f.seen, record.T)
			}
		}
	}
}

func TestADashboardSeesEverySampleOnce(t *testing.T) {
	b := newBench(t)
	s := b.start(`for region in 1 2; do
		jobmon start --interval 0.1 --summary-every 0.3; until [ -e seen$region ]; do sleep 0.1; done; jobmon stop --status 0
	done`)
	f := follower{offsets: map[string]int64{}}
	for region := 1; region <= 2; region++ {
		target := len(f.seen) + 25
		rig.Eventually(t, "samples of a running job", func() bool { f.poll(t, b.dir); return len(f.seen) >= target })
		if running := b.job(); !running.Nodes[0].Saved.Partial || running.Merged != nil {
			t.Errorf("a running job has a final summary")
		}
		b.write(map[string]string{fmt.Sprint("seen", region): ""})
	}
	s.wait().wantStatus(0)
	f.poll(t, b.dir)
	job := b.job()
	var logged []float64
	var windows, cpu float64
	for _, sample := range job.Nodes[0].Samples {
		logged, windows, cpu = append(logged, sample.T), windows+sample.DtSec, cpu+sample.CPUPctSum*sample.DtSec/100
	}
	m := job.Whole(t, "completed")
	want(t, "samples seen", fmt.Sprint(f.seen), fmt.Sprint(logged))
	want(t, "samples taken", uint64(len(f.seen)), job.Nodes[0].Ends[0].Samples+job.Nodes[0].Ends[1].Samples)
	rig.Between(t, "the windows less the duration", windows-m.DurationSec, -1e-6, 1e-6)
	rig.Between(t, "the rates' CPU time less the counter's", cpu-m.CPUCoreSeconds, -0.001, 0.001)
}

func TestAKilledLoggerIsRebuilt(t *testing.T) {
	b := newBench(t)
	s := b.start(`jobmon node --job-id 1 --interval 0.1 --summary-every 0 & until [ -e begun ]; do sleep 0.1; done
		workload spin 0.5; jobmon mark spun; until [ -e go ]; do sleep 0.1; done; kill -KILL $!; wait`)
	b.awaitFile("*.log", "job_start")
	b.write(map[string]string{"begun": ""})
	b.awaitFile("*.log", "spun")
	b.write(map[string]string{"go": ""})
	s.wait()
	b.run(`printf '{"event":"job_log","t":' >>$(echo *.log); jobsum merge 1`).wantStatus(0).wantMessages("the last line is cut short", "partial")
	killed := rig.Decode[schema.Merged](t, b.text("psutil_1.summary.json"))
	rig.Between(t, "CPU time", killed.CPUCoreSeconds, 0.4, 1.2)
	want(t, "state", fmt.Sprint(len(killed.NodesPartial), killed.ExitStatus, killed.MergedFrom), "1 <nil>logs")

	b.run(`jobmon run --quiet --job-id 1 -- workload spin 0.3`).wantMessages()
	resumed := b.shown("1")
	rig.Between(t, "CPU time added", resumed.CPUCoreSeconds-killed.CPUCoreSeconds, 0.28, 0.6)
	want(t, "state", fmt.Sprint(resumed.NodesPartial, resumed.LinesSkipped), "[] 1")
}

func TestNodeIgnoresUSRAndEndsOnTERM(t *testing.T) {
	b := newBench(t)
	b.write(map[string]string{"job/cpu.stat": "usage_usec 7000000\n", "job/memory.current": "5\n", "job/cpuset.cpus": "0-7\n"})
	// As a child of this process it would take every other test's script for its own.
	s := b.start(`jobmon node --cgroup job --disable network --interval 0.1 & echo $! >pid; wait $!`)
	b.awaitFile("*.log", "job_start")
	b.awaitFile("pid", "\n")
	pid := rig.Decode[int](t, b.text("pid"))
	b.write(map[string]string{"next": "usage_usec 9500000\n"})
	rig.Must(t, os.Rename(b.dir+"/next", b.dir+"/job/cpu.stat"))
	for _, signal := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGHUP} {
		rig.Must(t, syscall.Kill(pid, signal))
	}
	b.awaitFile("*.log", `"cpu_usage_sec":2.5`)
	rig.Must(t, syscall.Kill(pid, syscall.SIGTERM))
	s.wait().wantStatus(0).wantMessages()
	m := b.job().Whole(t, "unknown")
	want(t, "CPU time, CPUs and scope", fmt.Sprint(m.CPUCoreSeconds, m.TotalCPUs, m.CPUScope), "2.5 8job")
}

func TestSixtyFourNodesJoinAtOnce(t *testing.T) {
	b := newBenchAlone(t) // they all end within one timeout, and need both cores for that
	b.run(`for n in $(seq 64); do mkdir -p root$n/proc/sys/kernel; echo node$n.example.org >root$n/proc/sys/kernel/hostname; done
		for n in $(seq 64); do jobmon node --job-id 9 --sysroot root$n --dir out & pids+=($!); done
		until [ "$(grep -ls job_log out/*.log | wc -l)" = 64 ]; do sleep 0.2; done
		kill "${pids[@]}"; wait`).wantMessages()
	job := rig.ReadJob(t, b.dir+"/out")
	want(t, "nodes", job.Whole(t, "unknown").NumNodesReporting, 64)
	want(t, "a scope, with nothing to read", job.Merged.CPUScope+job.Merged.MemScope, "")
	if shown := b.run(`jobsum out`).stdout; !strings.Contains(shown, "CPU       not measured") || strings.Count(shown, "\n") > 24 {
		t.Errorf("placeholders are shown as readings, or the table is not cut:\n%s", shown)
	}
}

func TestASymlinkedDirectoryHasOneWriter(t *testing.T) {
	b := newBench(t)
	b.run(`ln -s . link; jobmon start --job-id 1; jobmon run --quiet --job-id 1 --dir link -- workload spin 0.6; jobmon stop --status 0; :`).wantStatus(0)
	job := b.job()
	want(t, "segments", len(job.Nodes[0].Starts), 1)
	rig.Between(t, "CPU time, counted once", job.Whole(t, "completed").CPUCoreSeconds, 0.58, 1.1)
	b.wantNothingLeft()
}
