package steps

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

const (
	// A step's processes are read up to this reading, since a wrapper or a container may take a while to start its program.
	lastNaming = 16
	// Only this many of a step's processes are read, half from each end of the list.
	mostProcesses = 8
	longestName   = 256
)

// naming finds out what a step is from its processes.
type naming struct {
	fs      procfs.FS
	traits  scheduler.Traits
	scripts bool
}

// isDueForName is true at a step's readings 1, 2, 4 and so on, and more often while no process of it has been seen.
func (s *step) isDueForName() bool {
	if s.Program == "" {
		return s.readings < lastNaming || s.readings%lastNaming == 0
	}
	return s.readings <= lastNaming && s.readings&(s.readings-1) == 0
}

// mayCount is true of a step that may yet turn out to be the job's own.
func (s *step) mayCount() bool { return s.ID >= 0 && (s.Program == "" || s.readings < lastNaming) }

// name reads the processes of s, which cannot have begun before notBefore.
func (n *naming) name(s *step, jobDir string, notBefore, now time.Time) {
	type member struct {
		pid int
		procfs.Stat
	}
	var work []member
	for _, pid := range somePIDs(filepath.Join(jobDir, s.dirName)) {
		stat, err := n.fs.Stat(pid)
		if err != nil {
			continue
		}
		if began := now.Add(-stat.Age()); s.readings == 1 && !notBefore.IsZero() && began.Before(s.began) {
			s.began = began.Add(max(notBefore.Sub(began), 0))
		}
		switch name := stat.Name(); {
		case slices.Contains(n.traits.Helpers, name):
		case procfs.IsJobmon(name):
			s.Program = cmp.Or(s.Program, name)
		default:
			work = append(work, member{pid, stat})
		}
	}
	if len(work) == 0 {
		return
	}
	if !s.counts {
		task := slices.MinFunc(work, func(a, b member) int { return cmp.Compare(a.StartTicks, b.StartTicks) })
		values := n.fs.Variables(task.pid, n.traits.Steps.NameVariable, n.traits.Steps.NodeVariable)
		s.JobName = strings.ToValidUTF8(strings.Clone(values[0][:min(len(values[0]), longestName)]), "\uFFFD")
		s.Secondary, s.counts = values[1] != "" && values[1] != "0", true
	}
	// Of equals, the youngest is the one that a wrapper started.
	busiest := slices.MaxFunc(work, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.OwnTicks(), b.OwnTicks()), cmp.Compare(a.StartTicks, b.StartTicks), a.pid-b.pid)
	})
	program := schema.Program{Name: strings.ToValidUTF8(busiest.Name(), "\uFFFD")}
	if n.scripts {
		program.Script = n.fs.Script(busiest.pid, program.Name)
	}
	if program.Script != "" || !strings.HasPrefix(s.Program, program.Name+" ") { // a process that is ending has no arguments
		s.Program = program.Label()
	}
}

func somePIDs(dir string) []int {
	group, err := cgroup.At(dir)
	if err != nil {
		return nil
	}
	reader := group.Open(cgroup.Procs)
	defer reader.Close()
	pids := reader.PIDs()
	if len(pids) > mostProcesses {
		return slices.Delete(pids, mostProcesses/2, len(pids)-mostProcesses/2)
	}
	return pids
}
