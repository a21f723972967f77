package procfs

import (
	"bytes"
	"cmp"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// Program is the usage of all members that have one name and script, over several scans.
type Program struct {
	Name, Script string
	// Ticks is the CPU time that they used themselves.
	Ticks uint64
	// Peak is the highest of each value in any one scan.
	Peak Footprint
	// Runtime is one that they have loaded, if it sizes itself from the memory limit.
	Runtime string
	// WaitingShare is the share of its life for which the first thread of the job's busiest process has waited for a CPU, if that is one of them.
	WaitingShare float64

	bound      unix.CPUSet // the CPUs that those at work may run on, in the latest scan
	boundTicks uint64      // the ticks of those in bound
	// The number of those CPUs, added up over the earlier scans' ticks, and those ticks.
	boundSum, boundWeight uint64

	now  Footprint
	ran  uint64 // the ticks of the live ones since the scan before
	scan uint64 // the scan that now and ran belong to
}

type programKey struct {
	comm   [16]byte
	script string
}

func (p *process) programKey() programKey { return programKey{p.stat.comm, p.script} }

// Footprint is the size of a group of processes.
type Footprint struct{ Procs, Threads, RSSBytes uint64 }

// TakePrograms returns the programs of the scans since the last call, in no order.
func (s *Scanner) TakePrograms() []Program {
	programs := make([]Program, 0, len(s.programs))
	for _, program := range s.programs {
		programs = append(programs, *program)
	}
	clear(s.programs)
	return programs
}

// Busiest returns the name and script of the live program that used most CPU time before the last scan, and that time.
func (s *Scanner) Busiest() (name, script string, used time.Duration) {
	best := &Program{}
	for _, p := range s.programs {
		if p.scan == s.scan && cmp.Or(cmp.Compare(p.ran, best.ran), cmp.Compare(p.Name, best.Name), cmp.Compare(p.Script, best.Script)) > 0 {
			best = p
		}
	}
	return best.Name, best.Script, time.Duration(best.ran) * NsecPerTick
}

func (s *Scanner) program(key programKey) *Program {
	program := s.programs[key]
	if program == nil {
		program = &Program{Name: Stat{comm: key.comm}.Name(), Script: key.script}
		s.programs[key] = program
	}
	return program
}

// scriptOf gives an interpreter with no script that of its parent, if that is the same
// interpreter. Python's multiprocessing starts its workers with -c.
func (s *Scanner) scriptOf(p *process) string {
	if !s.Scripts {
		return ""
	}
	script := s.fs.Script(p.pid, p.stat.Name())
	if parent := s.known[p.stat.Parent]; script == "" && parent != nil && parent.stat.comm == p.stat.comm {
		return parent.script
	}
	return script
}

func (s *Scanner) addToProgram(p *process) {
	program := s.program(p.programKey())
	if program.Ticks += p.ran; p.stat.Zombie {
		return
	}
	if program.scan != s.scan {
		program.scan, program.now, program.ran = s.scan, Footprint{}, 0
		program.endAffinity()
	}
	program.ran += p.ran
	now, peak := &program.now, &program.Peak
	now.Procs, now.Threads, now.RSSBytes = now.Procs+1, now.Threads+p.stat.Threads, now.RSSBytes+p.rssBytes()
	peak.Procs, peak.Threads, peak.RSSBytes = max(peak.Procs, now.Procs), max(peak.Threads, now.Threads), max(peak.RSSBytes, now.RSSBytes)
}

// addAffinity follows addToProgram. A process that has not run costs nothing.
func (s *Scanner) addAffinity(p *process) {
	var cpus unix.CPUSet
	if p.ran == 0 || s.fs != "" || unix.SchedGetaffinity(p.pid, &cpus) != nil { // another root's PIDs may not be this kernel's
		return
	}
	program := s.program(p.programKey())
	for i := range cpus {
		program.bound[i] |= cpus[i]
	}
	program.boundTicks += p.ran
}

// addWaiting stands in for pressure, which only cgroup v2 has. It reads one process, so that it costs the same in any job.
func (s *Scanner) addWaiting(p *process) {
	text, _ := s.buffer.ReadPath(s.fs.pidPath(p.pid, "schedstat")) // not every kernel has it
	var nsec [2]uint64                                             // running, and waiting
	if age := p.stat.Age(); kernelfile.Uints(text, nsec[:]) == len(nsec) && age >= time.Second {
		s.program(p.programKey()).WaitingShare = min(float64(nsec[1])/float64(age), 1)
	}
}

func (p *Program) endAffinity() {
	p.boundSum, p.boundWeight = p.boundSum+p.boundTicks*uint64(p.bound.Count()), p.boundWeight+p.boundTicks
	p.bound, p.boundTicks = unix.CPUSet{}, 0
}

// AffinityCPUs returns the number of CPUs that its working processes could run on between them, as a
// mean over its CPU time. It is 0 if that is unknown.
func (p Program) AffinityCPUs() float64 {
	p.endAffinity()
	return float64(p.boundSum) / float64(max(p.boundWeight, 1))
}

func (p *process) rssBytes() uint64 { return p.stat.RSSPages * uint64(os.Getpagesize()) }

// role tells the job's processes from jobmon's own, which are in the job's cgroup too.
type role uint8

const (
	roleUnknown role = iota
	roleJob
	roleJobmonCommand // its children are the job's
	roleJobmonDaemon  // its children, such as srun, are ours too
)

// WitnessName is the name of the process that "jobmon run" keeps beside its command.
// In release 0.1.0 that is a cat with every signal blocked.
const WitnessName = "signal-witness"

// IsJobmon reports whether name is that of one of jobmon's own processes.
func IsJobmon(name string) bool {
	return name == "jobmon" || name == "jobmon-probe" || name == WitnessName
}

// roleOf classifies p. It is called again when a process changes its name.
func (s *Scanner) roleOf(p *process) role {
	parent := roleUnknown
	if known := s.known[p.stat.Parent]; known != nil {
		parent = known.role
	}
	name := p.stat.Name()
	isOurs := name == s.ownName || name == "jobmon"
	switch {
	case parent == roleJobmonDaemon, name == "jobmon-probe", isOurs && s.runsNode(p):
		return roleJobmonDaemon
	case isOurs, parent == roleJobmonCommand && (name == WitnessName || name == "cat" && s.blocksSignals(p)):
		return roleJobmonCommand
	}
	return roleJob
}

// runsNode reports whether p is "jobmon node", the command that loggers and relays run.
func (s *Scanner) runsNode(p *process) bool {
	text, _ := s.buffer.ReadPath(s.fs.pidPath(p.pid, "cmdline")) // one that has ended has no children
	_, arguments, _ := bytes.Cut(text, []byte{0})
	return bytes.HasPrefix(arguments, []byte("node\x00"))
}

func (s *Scanner) blocksSignals(p *process) bool {
	text, _ := s.buffer.ReadPath(s.fs.pidPath(p.pid, "status")) // likewise
	line, _ := kernelfile.After(text, "SigBlk:")
	return bytes.Contains(line, []byte("ffffffff"))
}
