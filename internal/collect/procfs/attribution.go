package procfs

import (
	"cmp"
	"slices"
	"time"
)

// A scan misses what a process uses between that scan and its end. The code in this file recovers
// it in two ways: it reads the CPU clocks of the busiest processes between scans, and it shares out
// the CPU time that the job used but no live process did.

// mostPolled bounds the system calls of a Poll.
const mostPolled = 4

// attribution is a Scanner's state for this.
type attribution struct {
	polled    []polled // the busiest first
	tails     []tail   // since the last CreditEnded
	seenTicks uint64   // that live processes have used since then
}

// polled is one of the busiest processes of the last scan.
type polled struct {
	*process
	ticks uint64        // its own CPU time, when it was last read
	at    time.Duration // when that was, since the scan
}

// tail is what a process that has ended used after its last scan, in ticks.
type tail struct {
	program           programKey
	certain, possible float64
}

// PossibleTail returns the most CPU seconds to credit to something that has ended, for the time unseen
// since it was last read. It had used usedSec by then, and was using cores. The time might also be that of
// processes that were never seen, so something that was only glimpsed gets no more than as much again.
func PossibleTail(usedSec, cores float64, unseen time.Duration) float64 {
	const margin = 1.25
	return min(margin*cores*unseen.Seconds(), usedSec)
}

// Poll reads the CPU clocks of the busiest processes, sinceScan after the last scan. It reports
// whether one has ended, and what they have used since they were last read. That is all that
// known processes are likely to have used if complete is true.
func (s *Scanner) Poll(sinceScan time.Duration) (ended bool, used time.Duration, complete bool) {
	for i := range s.polled {
		p := &s.polled[i]
		ticks, alive := s.readTicks(p.process)
		if !alive || ticks < p.ticks {
			ended = true
		} else if interval := sinceScan - p.at; interval > 0 {
			ran := time.Duration(ticks-p.ticks) * NsecPerTick
			used, p.cores, p.ticks, p.at = used+ran, float32(ran)/float32(interval), ticks, sinceScan
		}
	}
	return ended, used, len(s.polled) < mostPolled
}

func (s *Scanner) readTicks(p *process) (ticks uint64, alive bool) {
	if s.fs == "" {
		clock := CPUClock(p.pid)
		return uint64(clock / NsecPerTick), clock > 0
	}
	stat, err := s.fs.readStat(p.pid, &s.buffer) // another root's PIDs may not be this kernel's
	return stat.OwnTicks(), err == nil && stat.StartTicks == p.stat.StartTicks
}

// noteUse is called for each live process of the job in a scan that comes interval after the last.
func (s *Scanner) noteUse(p *process, interval time.Duration) {
	if p.ran > 0 && p.ran == p.stat.OwnTicks() && s.fs == "" { // it may have begun within the interval
		interval = min(interval, p.stat.Age())
	}
	if interval >= 5*NsecPerTick { // a shorter one has mostly rounding
		p.cores = float32(p.ran*NsecPerTick) / float32(interval)
	}
	if isNew := p.ran == p.stat.OwnTicks() && p.fullScans <= 1; p.ran == 0 && !isNew || p.stat.Zombie {
		return
	}
	at, _ := slices.BinarySearchFunc(s.polled, p.ran, func(other polled, ran uint64) int { return cmp.Compare(ran, other.ran) })
	if at < mostPolled {
		s.polled = slices.Insert(s.polled[:min(len(s.polled), mostPolled-1)], at, polled{process: p, ticks: p.stat.OwnTicks()})
	}
}

// noteEnd is called for a process that a scan, interval after the last, finds to have ended.
func (s *Scanner) noteEnd(p *process, interval time.Duration) {
	if p.role != roleJob || s.reapers[p.pid] || p.stat.Zombie {
		return
	}
	last := polled{ticks: p.stat.OwnTicks()}
	if i := slices.IndexFunc(s.polled, func(other polled) bool { return other.process == p }); i >= 0 {
		last = s.polled[i]
	}
	const ticksPerSec = 1e9 / NsecPerTick
	s.tails = append(s.tails, tail{
		program: p.programKey(), certain: float64(last.ticks - p.stat.OwnTicks()),
		possible: ticksPerSec * PossibleTail(float64(last.ticks)/ticksPerSec, float64(p.cores), max(interval-last.at, 0)),
	})
}

// CreditEnded gives the programs what their processes used between their last scan and their end.
// used is the job's CPU time over the scans since the last call.
func (s *Scanner) CreditEnded(used time.Duration) {
	unexplained, possible := float64(used)/NsecPerTick-float64(s.seenTicks), 0.0
	for _, t := range s.tails {
		unexplained, possible = unexplained-t.certain, possible+t.possible
	}
	share := 0.0
	if possible > 0 {
		share = min(max(unexplained, 0)/possible, 1)
	}
	for _, t := range s.tails {
		if ticks := uint64(t.certain + share*t.possible + 0.5); ticks > 0 {
			s.program(t.program).Ticks += ticks
		}
	}
	s.tails, s.seenTicks = nil, 0
}
