package commands

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// heldJob is a command under jobmon whose cgroup is files, so that what it used is known exactly.
type heldJob struct {
	*bench
	script *script
}

func holdJob(b *bench, flags string) heldJob {
	j := heldJob{bench: b}
	j.write(map[string]string{"job/cpu.stat": "usage_usec 1000000\n", "job/memory.current": "1000\n", "job/cpuset.cpus": "0-3\n"})
	j.script = j.start(`exec $ON_N1 jobmon run --quiet --dir out --cgroup job --disable network --interval 0.1 ` + flags +
		` -- sh -c 'echo yes >running; until [ -e go ]; do sleep 0.05; done; echo finished; exit 7'`)
	j.awaitFile("running", "yes")
	j.awaitFile("out/*.log", "job_log")
	return j
}

// uses writes in place, in one call, as the kernel's files are seen to change.
func (j heldJob) uses(cpuSec, bytes int) {
	j.run(fmt.Sprintf("echo usage_usec %d000000 1<>job/cpu.stat; echo %d 1<>job/memory.current", cpuSec+1, bytes)).wantStatus(0)
}

// logger returns the process of the logger or relay that has the variables.
func (b *bench) logger(variables ...string) int {
	for _, pid := range b.ours() {
		env := strings.Split(rig.Text("/proc", fmt.Sprint(pid), "environ"), "\x00")
		lacks := func(variable string) bool { return !slices.Contains(env, variable) }
		if strings.Contains(rig.Text("/proc", fmt.Sprint(pid), "cmdline"), "--plan") && !slices.ContainsFunc(variables, lacks) {
			return pid
		}
	}
	b.Fatal("there is no logger")
	return 0
}

// limitFiles fails a write half-way, as a quota does.
func (b *bench) limitFiles(pid int, bytes uint64) {
	rig.Must(b.T, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
}

// finish ends the command, which must be as it would have been without jobmon.
func (j heldJob) finish() *script {
	j.Helper()
	j.write(map[string]string{"go": ""})
	return j.script.wait().wantStatus(7).wantStdout("finished\n")
}

// wantWarning wants part on standard error, whatever else is there.
func (s *script) wantWarning(part string) *script {
	s.Helper()
	if !strings.Contains(s.stderr, part) {
		s.Errorf("%s\nsaid:\n%swant: %s", s.cmd.Args[2], s.stderr, part)
	}
	return s
}

func (j heldJob) log() string {
	logs, _ := filepath.Glob(j.dir + "/out/*.log")
	return rig.Text(logs[0])
}

// awaitSamples waits until the logger has read the cgroup n more times, by its checkpoints.
func (j heldJob) awaitSamples(n uint64) {
	j.Helper()
	samples := func() uint64 {
		summaries, _ := filepath.Glob(j.dir + "/out/*.log.summary.json")
		if summaries == nil {
			return 0
		}
		return rig.Decode[schema.NodeSummary](j.T, rig.Text(summaries[0])).Samples
	}
	rig.Eventually(j.T, "a checkpoint", func() bool { return samples() > 0 })
	until := samples() + n
	rig.Eventually(j.T, "more samples", func() bool { return samples() >= until })
}

func TestALoggerKilledAtAnyMomentLosesTwoSecondsAtMost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 4 {
		after := time.Duration(600*i+random.IntN(600)) * time.Millisecond
		t.Run(after.String(), func(t *testing.T) {
			j := holdJob(newBench(t), "--summary-every 0.3")
			pid := j.logger()
			time.Sleep(after)
			killed := float64(time.Now().UnixMilli()) / 1000
			rig.Must(t, syscall.Kill(pid, syscall.SIGKILL))
			j.finish().wantMessages("the logger was killed")
			m := j.shown("out")
			rig.Between(t, "seconds lost", killed-m.Attempts[0].End, -1, 2)
			want(t, "partial nodes", len(m.NodesPartial), 1)
			rig.ReadJob(t, j.dir+"/out")
		})
	}
}

func TestStopTellsOfALoggerThatWasKilled(t *testing.T) {
	b := inSlurmJob(t, "n1")
	s := b.start(`set -e; jobmon start; echo yes >running; ` + untilDone + `; jobmon stop; echo on`)
	b.awaitFile("running", "yes")
	rig.Must(t, syscall.Kill(b.logger(), syscall.SIGKILL))
	b.done()
	s.wait().wantStatus(0).wantStdout("on\n").wantMessages("its logger was killed")
}

func TestAQuotaThatNeverClears(t *testing.T) {
	j := holdJob(newBench(t), "")
	j.uses(2, 9000)
	j.awaitFile("out/*.log", `"cgroup_mem_bytes":9000`)
	j.limitFiles(j.logger(), 1)
	j.finish().wantWarning("the end of the log could not be written in " + j.dir + "/out: file too large")
	m := j.shown("out")
	want(t, "what is kept", fmt.Sprint(m.CPUCoreSeconds, m.MemPeakBytesMaxNode, len(m.NodesPartial)), "2 9000 1")
	j.wantNothingLeft()
}

// The long project name is in every sample, and fills the buffer in a few seconds.
func TestAQuotaThatClears(t *testing.T) {
	j := holdJob(newBench(t), "--summary-every 0.2 --project "+strings.Repeat("p", 80_000))
	pid := j.logger()
	j.limitFiles(pid, uint64(len(j.log()))+100_000)
	j.awaitSamples(60)
	j.uses(2, 9000)
	j.awaitSamples(15)
	j.uses(3, 2000)
	j.limitFiles(pid, unix.RLIM_INFINITY)
	j.awaitFile("out/*.log", `"cgroup_mem_bytes":2000`)
	j.finish().wantMessages("failed for a time: file too large", "could not be written in time")

	m := j.shown("out")
	want(t, "what is kept", fmt.Sprint(m.CPUCoreSeconds, m.MemPeakBytesMaxNode, m.LinesSkipped, m.NodesPartial), "3 9000 0 []")
	inLog := uint64(strings.Count(j.log(), `"event":"job_log"`))
	if m.LinesDropped == 0 || strings.Contains(j.log(), `"cgroup_mem_bytes":9000`) {
		t.Fatal("the buffer never filled")
	}
	rig.Between(t, "samples, less those counted as dropped", m.SamplesTotal-inLog, m.LinesDropped-5, m.LinesDropped)
}

func TestAnOutputDirectoryThatIsRemoved(t *testing.T) {
	for name, remove := range map[string]string{"for good": "mv out gone && rm -rf gone", "and made again": "mv out gone && rm -rf gone; mkdir out"} {
		t.Run(name, func(t *testing.T) {
			j := holdJob(newBench(t), "--summary-every 0.2")
			j.uses(2, 9000)
			j.awaitFile("out/*.log", `"cgroup_mem_bytes":9000`)
			j.uses(3, 2000)
			j.awaitFile("out/*.log", `"cgroup_mem_bytes":2000`)
			if j.run(remove); name == "and made again" {
				j.awaitFile("out/*.manifest.json", "job_manifest")
			}
			j.finish().wantWarning("was removed, and")
			m := j.shown("out")
			want(t, "what is kept", fmt.Sprint(m.CPUCoreSeconds, m.MemPeakBytesMaxNode, m.LinesSkipped, m.ExitReason), "3 9000 0"+schema.ExitOf(new(7)).ExitReason)
			want(t, "the log begins with job_start", strings.HasPrefix(j.log(), `{"event":"job_start"`), true)
		})
	}
}

func TestALoggerThatIsSuspendedWithItsJob(t *testing.T) {
	j := holdJob(newBenchAlone(t), "")
	pid := j.logger()
	rig.Must(t, syscall.Kill(pid, syscall.SIGSTOP))
	j.uses(1, 1000)
	j.run(`jobmon start --dir other; jobmon mark x; jobmon stop --quiet`).wantMessages() // another job does not wait for it
	time.Sleep(2 * time.Second)
	rig.Must(t, syscall.Kill(pid, syscall.SIGCONT))
	j.finish().wantMessages()
	job := rig.ReadJob(t, j.dir+"/out")
	var longest, sum float64
	for _, s := range job.Nodes[0].Samples {
		longest, sum = max(longest, s.DtSec), sum+s.DtSec
	}
	rig.Between(t, "the longest window", longest, 1.9, sum)
	rig.Between(t, "the windows' sum", sum, job.Merged.DurationSec-0.001, job.Merged.DurationSec+0.001)
	want(t, "CPU time", job.Merged.CPUCoreSeconds, 1)
}

// zoneFile is a time zone whose offset changes at one moment.
func zoneFile(at time.Time, before, after int32) string {
	file, _ := binary.Append(append([]byte("TZif"), make([]byte, 16)...), binary.BigEndian, []int32{0, 0, 0, 1, 2, 4, int32(at.Unix())})
	file = append(binary.BigEndian.AppendUint32(append(file, 1), uint32(before)), 0, 0)
	return string(append(binary.BigEndian.AppendUint32(file, uint32(after)), 1, 0)) + "ZON\x00"
}

func TestDaylightSavingChangesNoDuration(t *testing.T) {
	for name, offsets := range map[string][2]int32{"begins": {36000, 39600}, "ends": {39600, 36000}} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			change := time.Now().Add(3 * time.Second)
			b.write(map[string]string{"zone": zoneFile(change, offsets[0], offsets[1])})
			b.run(fmt.Sprintf(`export TZ=$PWD/zone; jobmon run --quiet --job-id 1 -- sh -c 'until [ $(date +%%s) -gt %d ]; do sleep 0.1; done'
				jobmon run --quiet --job-id 1 -- true`, change.Unix())).wantStatus(0).wantMessages()
			m := b.shown("1")
			start, _ := time.Parse(schema.TimeLayout, m.TStart)
			end, _ := time.Parse(schema.TimeLayout, m.TEnd)
			_, offset := end.Zone()
			want(t, "the offset at the end", int32(offset), offsets[1])
			rig.Between(t, "from start to end", end.Sub(start).Seconds(), m.DurationSec-1, 600)
			want(t, "warnings about the clock", strings.Contains(fmt.Sprint(m.Warnings), schema.WarningClock), false)
		})
	}
}

func TestMergesAtOnceAndKilledLeaveAWholeSummary(t *testing.T) {
	b := newBench(t)
	b.run(`jobmon run --quiet --job-id 1 -- workload spin 0.1; jobsum merge 1`).wantStatus(0)
	whole := b.text("psutil_1.summary.json")
	s := b.start(`for i in 1 2; do (for j in $(seq 15); do jobsum merge 1 || echo failed >&2; done) & done
		for ms in $(seq 10 39); do timeout --foreground -s KILL 0.0$ms jobsum merge 1; timeout --foreground -s KILL 0.00$ms jobsum merge 1; done; wait; touch over`)
	for began := time.Now(); !exists(b.dir+"/over") && time.Since(began) < 2*time.Minute; time.Sleep(time.Millisecond) {
		if seen := b.text("psutil_1.summary.json"); seen != whole {
			t.Fatalf("a reader saw %q", seen)
		}
	}
	s.wait().wantMessages()
	want(t, "CPU time", b.shown(".").CPUCoreSeconds, rig.Decode[schema.Merged](t, whole).CPUCoreSeconds)
}

func exists(path string) bool { return unix.Access(path, unix.F_OK) == nil }
