package verdicts

import (
	"cmp"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

// quiet makes every node idle between two times, in minutes, but for what the changes add.
func quiet(from, to float64, changes ...func(rank int, l *synth.Load)) func(int, time.Duration, *synth.Load) {
	return func(rank int, at time.Duration, l *synth.Load) {
		if during(at, from, to) {
			idle(l)
			for _, change := range changes {
				change(rank, l)
			}
		}
	}
}

// profiled gives a node of 8 busy CPUs a profile each minute. After ten minutes, the application has ownSec of the 480 CPU seconds, by turns.
func profiled(ownSec ...float64) func(int, time.Duration) []any {
	return func(_ int, at time.Duration) []any {
		own := ownSec[int(at.Minutes())%len(ownSec)]
		if at%time.Minute != 0 {
			return nil
		} else if at <= 10*time.Minute {
			own = 300
		}
		return []any{&schema.ProfileWindow{
			Event: schema.EventProfile, T: float64(synth.DefaultStart().Add(at).Unix()), DtSec: 60, Samples: 2400, MPILibrary: "libmpi.so.40",
			Files: []schema.ProfileFile{{Name: "libmpi.so.40", CPUSec: 478 - own}, {Name: "solver", CPUSec: own}, {Name: schema.FileUnknown, CPUSec: 2}},
		}}
	}
}

// onCPUs makes such a profile that of a larger node, which samples 16 of its threads each minute.
func onCPUs(cpus float64, profile func(int, time.Duration) []any) func(int, time.Duration) []any {
	return func(rank int, at time.Duration) []any {
		events := profile(rank, at)
		for _, event := range events {
			for i, file := range event.(*schema.ProfileWindow).Files {
				event.(*schema.ProfileWindow).Files[i].CPUSec = file.CPUSec * cpus / 8
			}
		}
		return events
	}
}

// Each job is judged twice, since the lists and the metrics read only the ends of its logs.
func TestWhatIsAStall(t *testing.T) {
	busyCPUs := func(_ int, l *synth.Load) { l.CPU = 1 }
	inSrun := func(_ int, l *synth.Load) { l.Program = "srun" }
	byProcessTree := func(_ int, _ time.Duration, record any) {
		if source, ok := record.(*schema.SourceChange); ok && source.Scope == schema.ScopeJob {
			source.Scope = schema.ScopeProcessTree
		}
	}
	starved := func(_ int, at time.Duration, s *schema.Sample) { s.CPUPressureSomeSec = new(0.9 * at.Seconds()) }
	withoutGPUs := func(_ int, _ time.Duration, s *schema.Sample) { s.GPUs, s.GPUUtilization = nil, nil }
	ofLoggerRS := func(_ int, _ time.Duration, s *schema.Sample) {
		s.ElapsedSec, s.CPUUsageSec, s.MemWorkingBytes, s.Counters, s.NetRecvBytesTotal, s.GPUs = nil, nil, nil, schema.Counters{}, nil, nil
	}
	for name, test := range map[string]struct {
		job  synth.Job // of 30 minutes on two nodes, unless it says otherwise
		want string
		now  bool
	}{
		"until the end":                {synth.Job{Shape: quiet(18, 30)}, "18-30", true},
		"for most of the run":          {synth.Job{Shape: quiet(2, 30)}, "2-30", true},
		"in the middle":                {synth.Job{Shape: quiet(5, 16)}, "5-16", false},
		"for nine minutes":             {synth.Job{Shape: quiet(21, 30)}, "", false},
		"over half of a short run":     {synth.Job{Duration: 5 * time.Minute, Shape: quiet(2, 5)}, "2-5", true},
		"under half of it":             {synth.Job{Duration: 5 * time.Minute, Shape: quiet(3, 5)}, "", false},
		"under a minute":               {synth.Job{Duration: 50 * time.Second, Shape: quiet(0, 1)}, "", false},
		"on one node":                  {synth.Job{Nodes: 1, Shape: quiet(18, 30)}, "n001 18-30", true},
		"with idle GPUs":               {synth.Job{GPUs: 2, Shape: quiet(18, 30)}, "18-30", true},
		"in a log of logger-rs":        {synth.Job{GPUs: 2, Shape: quiet(18, 30), Sample: ofLoggerRS}, "18-30", true},
		"beside a neighbour's traffic": {synth.Job{Shape: quiet(18, 30, func(_ int, l *synth.Load) { l.Net = 50e6 })}, "18-30", true},
		"logger-rs, with traffic":      {synth.Job{Shape: quiet(18, 30, func(_ int, l *synth.Load) { l.Net = 50e6 }), Sample: ofLoggerRS}, "", false},
		"one node works on one CPU":    {synth.Job{Shape: quiet(5, 30, func(rank int, l *synth.Load) { l.CPU = float64(rank) / 8 })}, "", false},
		"a tenth of a CPU":             {synth.Job{Shape: quiet(5, 30, func(_ int, l *synth.Load) { l.CPU = 0.1 / 8 })}, "", false},
		"starved of CPU time":          {synth.Job{Shape: quiet(5, 30), Sample: starved}, "", false},
		"a slow writer":                {synth.Job{Shape: quiet(5, 30, func(_ int, l *synth.Load) { l.Write = 50e3 })}, "", false},
		"a slow reader":                {synth.Job{Shape: quiet(5, 30, func(_ int, l *synth.Load) { l.Read = 300e3 })}, "", false},
		"GPUs that work a little":      {synth.Job{GPUs: 2, Shape: quiet(5, 30, func(_ int, l *synth.Load) { l.GPUBusy = 0.05 })}, "", false},
		"GPUs that are not measured":   {synth.Job{GPUs: 2, Shape: quiet(5, 30), Sample: withoutGPUs}, "", false},
		"a node that is missing":       {synth.Job{Shape: quiet(5, 30), Missing: []int{1}}, "", false},
		"a log that stops":             {synth.Job{Shape: quiet(5, 30), Killed: map[int]time.Duration{1: 6 * time.Minute}}, "", false},
		"a client of docker":           {synth.Job{WholeNode: true, Shape: quiet(5, 30, func(_ int, l *synth.Load) { l.Program = "docker" })}, "", false},
		"others fill its CPUs": {synth.Job{Shape: quiet(5, 30), Sample: func(_ int, at time.Duration, s *schema.Sample) {
			s.CpusetCPUSec = new(at.Seconds() * float64(len(s.AllowedCPUs)))
		}}, "", false},
		"srun, with a job cgroup":   {synth.Job{WholeNode: true, Shape: quiet(5, 30, inSrun)}, "5-30", true},
		"srun, with none":           {synth.Job{WholeNode: true, Shape: quiet(5, 30, inSrun), Event: byProcessTree}, "", false},
		"spinning":                  {synth.Job{Shape: quiet(10, 30, busyCPUs), Extra: profiled(0)}, "10-30", true},
		"spinning, with no profile": {synth.Job{Shape: quiet(10, 30, busyCPUs)}, "", false},
		"128 ranks spin":            {synth.Job{Shape: quiet(10, 30, busyCPUs), Extra: onCPUs(128, profiled(0))}, "10-30", true},
		"some ranks had no turn":    {synth.Job{Shape: quiet(10, 30, busyCPUs), Extra: onCPUs(384, profiled(0))}, "", false},
		"99.5% in MPI":              {synth.Job{Shape: quiet(10, 30, busyCPUs), Extra: profiled(2.4)}, "", false},
		"99.9% in MPI":              {synth.Job{Shape: quiet(10, 30, busyCPUs), Extra: profiled(0, 0, 2, 0, 0, 1)}, "", false},
		"in MPI, moving data":       {synth.Job{Shape: quiet(10, 30, busyCPUs, func(_ int, l *synth.Load) { l.Net = 50e6 }), Extra: profiled(0)}, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			j := test.job
			j.Nodes, j.Duration, j.Interval, j.Running = cmp.Or(j.Nodes, 2), cmp.Or(j.Duration, 30*time.Minute), 10*time.Second, true
			dir := write(t, j)
			m, found := read(t, dir), find(t, dir)
			if got := warningsOf(m, schema.WarningStall); got != test.want {
				t.Errorf("the stalls are %q, not %q", got, test.want)
			}
			wantSameFromSummaries(t, dir)
			listed := live.Read(found.FS(), found.Manifest, synth.DefaultStart().Add(j.Duration)).Stalled
			if advised := adviceOf(m, "stalled") != ""; advised != test.now || listed != test.now {
				t.Errorf("advice says %v and the list %v, not %v", advised, listed, test.now)
			}
		})
	}
}

func TestAJobThatStalledIsNotToldToBookMoreTime(t *testing.T) {
	j := synth.Job{Nodes: 2, Duration: time.Hour, Walltime: time.Hour, Interval: 10 * time.Second, ExitStatus: 143}
	wantIn(t, adviceOf(read(t, write(t, j)), "walltime"), "ran out of time")

	j.Shape = func(rank int, at time.Duration, l *synth.Load) {
		if at < time.Hour { // it uses CPU time to exit
			quiet(30, 60)(rank, at, l)
		}
	}
	m := read(t, write(t, j))
	// Half an hour of 16 CPUs, at 2 SU each.
	wantIn(t, adviceOf(m, "stalled"), "at 2026-03-02 09:30:00 +0000, 30m00s after its start", "spent 30m00s and 16 SU", "would not have helped")
	if len(m.Advice) != 1 {
		t.Errorf("the advice is %+v", m.Advice)
	}
}
