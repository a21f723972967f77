package procfs

import (
	"bytes"
	"os"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// Program is the members of one name, over some scans.
type Program struct {
	Name string
	// Ticks is the CPU time that the scans saw them use themselves.
	Ticks uint64
	// Peak is the most of each that one scan found.
	Peak Footprint

	now  Footprint
	scan uint64 // the one that now is of
}

// Footprint is what some processes hold.
type Footprint struct{ Procs, Threads, RSSBytes uint64 }

// TakePrograms returns the programs of the scans since the last call, in no order.
func (c *Census) TakePrograms() []Program {
	programs := make([]Program, 0, len(c.programs))
	for _, program := range c.programs {
		programs = append(programs, *program)
	}
	clear(c.programs)
	return programs
}

func (c *Census) tally(p *process) {
	program := c.programs[p.stat.comm]
	if program == nil {
		program = &Program{Name: p.stat.Name()}
		c.programs[p.stat.comm] = program
	}
	if program.Ticks += p.ran; p.stat.Zombie {
		return
	}
	if program.scan != c.scan {
		program.scan, program.now = c.scan, Footprint{}
	}
	now, peak := &program.now, &program.Peak
	now.Procs, now.Threads, now.RSSBytes = now.Procs+1, now.Threads+p.stat.Threads, now.RSSBytes+p.rssBytes()
	peak.Procs, peak.Threads, peak.RSSBytes = max(peak.Procs, now.Procs), max(peak.Threads, now.Threads), max(peak.RSSBytes, now.RSSBytes)
}

func (p *process) rssBytes() uint64 { return p.stat.RSSPages * uint64(os.Getpagesize()) }

// allegiance says whose a process is. A job's cgroup holds jobmon too.
type allegiance uint8

const (
	unjudged allegiance = iota
	theJobs
	ourCommand // its children are the job's
	ourDaemon  // its children, such as srun, are ours too
)

// judge is called again for a process that has taken another name.
func (c *Census) judge(p *process) allegiance {
	parent := unjudged
	if elder := c.known[p.stat.Parent]; elder != nil {
		parent = elder.whose
	}
	name := p.stat.Name()
	isOurs := name == c.ownName || name == "jobmon"
	switch {
	case parent == ourDaemon, name == "jobmon-probe", isOurs && c.runsNode(p):
		return ourDaemon
	case isOurs, parent == ourCommand && name == "cat" && c.blocksSignals(p): // the signal witness
		return ourCommand
	}
	return theJobs
}

// runsNode tells "jobmon node", which loggers and relays are, from the other commands.
func (c *Census) runsNode(p *process) bool {
	text, _ := c.buffer.ReadPath(c.fs.pidPath(p.pid, "cmdline")) // one that has ended has no children
	_, arguments, _ := bytes.Cut(text, []byte{0})
	return bytes.HasPrefix(arguments, []byte("node\x00"))
}

func (c *Census) blocksSignals(p *process) bool {
	text, _ := c.buffer.ReadPath(c.fs.pidPath(p.pid, "status")) // likewise
	line, _ := kernelfile.After(text, "SigBlk:")
	return bytes.Contains(line, []byte("ffffffff"))
}
