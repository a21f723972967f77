package advice_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

const gib = 1 << 30

// An option changes the healthy job that a case begins with: 16 CPUs and 64 GiB
// on one node, steadily 90% busy and 70% full for one hour of two.
type option func(*scene)

type scene struct {
	synth.Job
	rates   string
	tasks   int
	changes []func(*schema.Merged) // for what the generator cannot write
}

const slurmRates = "date = 2026-01-31\nmodel = 'slurm'\n[queues.normal]\nweights = 'CPU=1,Mem=0.25G,GRES/gpu=10'"

func newScene(options ...option) *scene {
	s := &scene{
		CPUs: 16, Duration: time.Hour, Interval: 3 * time.Minute, Walltime: 2 * time.Hour,
		Load: &synth.Load{CPU: 0.9, Memory: 0.7, GPUBusy: 0.9, GPUWork: 0.6, GPUMem: 0.8}}
	for _, o := range options {
		o(s)
	}
	// Without the generator's noise, so that a near miss is one.
	shape := s.Shape
	s.Shape = func(rank int, at time.Duration, l *synth.Load) {
		if *l = *s.Load; shape != nil {
			shape(rank, at, l)
		}
	}
	return s
}

func (s *scene) loadJob(t *testing.T) (*schema.Merged, *billing.Rates) {
	t.Helper()
	s.Event = func(_ int, _ time.Duration, record any) {
		if start, ok := record.(*schema.Start); ok {
			start.TasksPerNode = new(cmp.Or(s.tasks, 1))
		}
	}
	found, err := locate.Find(s.Make(t, t.TempDir()), ".", "")
	rig.Must(t, err)
	var settings load.Settings
	if s.rates == billing.Gadi {
		settings.Rates, err = billing.Load(s.rates)
	} else if s.rates != "" {
		settings.Rates, err = billing.Parse("site", []byte(s.rates))
	}
	rig.Must(t, err)
	job, err := settings.Load(found)
	rig.Must(t, err)
	for _, change := range s.changes {
		change(&job.Merged)
	}
	return &job.Merged, settings.Rates
}

// brief spells each piece of advice as its code, its lines and its saving.
func brief(all []schema.Advice) string {
	var pieces []string
	for _, a := range all {
		piece := strings.Join(append([]string{a.Code}, a.Directives...), " ")
		if a.SavingSU != nil {
			piece += " saves " + billing.SU(*a.SavingSU)
		}
		pieces = append(pieces, strings.NewReplacer("#SBATCH ", "", "#PBS ", "").Replace(piece))
	}
	return strings.Join(pieces, "; ")
}

// wantAdvice takes the advice in brief, and after each " | " some words that it must hold.
func wantAdvice(t *testing.T, all []schema.Advice, wanted string) {
	t.Helper()
	parts := strings.Split(wanted, " | ")
	var text strings.Builder
	for _, a := range all {
		if fmt.Fprintln(&text, a.Message, "//", a.Evidence, a.Directives); a.Message == "" || a.Evidence == "" {
			t.Errorf("%+v lacks a message or evidence", a)
		}
	}
	t.Log("\n" + text.String())
	if brief(all) != parts[0] {
		t.Errorf("\n got %s\nwant %s", brief(all), parts[0])
	}
	for _, words := range parts[1:] {
		if !strings.Contains(text.String(), words) {
			t.Errorf("it does not say %q", words)
		}
	}
}

func check(t *testing.T, name, wanted string, options ...option) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Helper()
		wantAdvice(t, advice.For(newScene(options...).loadJob(t)), wanted)
	})
}

func loadJob(change func(*synth.Load)) option { return func(s *scene) { change(s.Load) } }

func cpu(share float64) option { return loadJob(func(l *synth.Load) { l.CPU = share }) }

// cores keeps so many of the 16 CPUs full, and the rest idle.
func cores(n int) option {
	return func(s *scene) { s.Load.CPU, s.Load.Cores = float64(n)/float64(s.CPUs), n }
}

func memory(share float64) option { return loadJob(func(l *synth.Load) { l.Memory = share }) }

func took(d time.Duration) option { return func(s *scene) { s.Duration, s.Interval = d, d/20 } }

func exit(status int) option { return func(s *scene) { s.ExitStatus = status } }

func nodes(n int) option { return func(s *scene) { s.Nodes = n } }

func tasks(n int) option { return func(s *scene) { s.tasks = n } }

func gpus(n int) option { return func(s *scene) { s.GPUs = n } }

func rates(text string) option { return func(s *scene) { s.rates = text } }

func shape(f func(rank int, at time.Duration, l *synth.Load)) option {
	return func(s *scene) {
		before := s.Shape
		s.Shape = func(rank int, at time.Duration, l *synth.Load) {
			if before != nil {
				before(rank, at, l)
			}
			f(rank, at, l)
		}
	}
}

// from changes the nodes from that rank on.
func from(first int, change func(*synth.Load)) option {
	return shape(func(rank int, _ time.Duration, l *synth.Load) {
		if rank >= first {
			change(l)
		}
	})
}

func idleFrom(first int) option {
	return from(first, func(l *synth.Load) { *l = synth.Load{CPU: 0.001, Memory: 0.0001} })
}

func sample(f func(at time.Duration, s *schema.Sample)) option {
	return func(s *scene) { s.Sample = func(_ int, at time.Duration, sample *schema.Sample) { f(at, sample) } }
}

func merged(change func(*schema.Merged)) option {
	return func(s *scene) { s.changes = append(s.changes, change) }
}

func eachNode(change func(*schema.MergedNode)) option {
	return merged(func(m *schema.Merged) {
		for i := range m.PerNode {
			change(&m.PerNode[i])
		}
	})
}

// gpusFrom changes each node's GPUs from that index on.
func gpusFrom(first int, meanPct, peakPct float64, memBytes uint64) option {
	return merged(func(m *schema.Merged) {
		for i := range m.GPUs {
			if g := &m.GPUs[i]; g.Index >= first {
				g.UtilPctAvg, g.SMActivePctAvg, g.UtilPctPeak, g.MemUsedPeakBytes = &meanPct, &meanPct, &peakPct, &memBytes
			}
		}
	})
}

func oomKill(s *scene) {
	s.ExitStatus = 137
	shape(func(rank int, at time.Duration, l *synth.Load) {
		if rank == max(s.Nodes, 1)-1 && at == s.Duration {
			l.OOMKills = 1
		}
	})(s)
}

func running(s *scene) { s.Running = true }

func openPBS(s *scene) { s.Scheduler, s.JobID = "pbs", "7.head" }

// gadi gives whole nodes of NCI's normal queue.
func gadi(s *scene) {
	s.Scheduler, s.JobID, s.Queue, s.rates, s.CPUs, s.MemBytes = "pbs", "7.gadi-pbs", "normal-exec", billing.Gadi, 48, 190*gib
}

func volta(s *scene) {
	gadi(s)
	s.Queue, s.GPUs, s.MemBytes = "gpuvolta-exec", 4, 90*gib
}

// loggerRS leaves what that logger's files tell.
func loggerRS(s *scene) {
	merged(func(m *schema.Merged) {
		m.MemWorkingPeakBytesMaxNode, m.Counters, m.Sources, m.Attempts[0].Booking = nil, schema.Counters{}, nil, nil
		m.SUInputs.WalltimeSource, m.Attempts[0].SUInputs.NCPUsSource = "measured", "cpusets"
	})(s)
	eachNode(func(n *schema.MergedNode) {
		n.MemWorkingPeakBytes, n.BookedCPUs, n.OOMKills, n.NodeFigures = nil, nil, nil, schema.NodeFigures{}
	})(s)
}
