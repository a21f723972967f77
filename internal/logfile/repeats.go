package logfile

import (
	"math"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

const (
	// sameOriginSec is how well two samples of a run agree on when their monotonic clock began.
	sameOriginSec = 0.1
	// mostRemembered bounds the memory for a log of very many segments or marks, and for a long one of logger-rs's.
	mostRemembered = 4096
)

// Repeats recognises lines that a log already has, as a careless copy leaves them.
// Times alone cannot do that, since a clock that is set back repeats them too.
// Its zero value is ready to use.
type Repeats struct {
	runs      []run
	rare      []uint64   // fingerprints of the starts, ends and marks
	recent    [32]uint64 // and of the latest other events
	inherited []uint32   // and of logger-rs's latest samples, which have no monotonic time
	next      int        // in recent
	newest    float64    // the time of the last sample or start that counted
	highest   float64    // of all times
	inRepeat  bool       // the last sample or start was a repeat of one before the newest
}

// run is a stretch of a log with no job_start and no step of the clock in it.
type run struct{ origin, elapsed, first, last float64 }

// HasSample reports whether the log has had a sample already, and remembers it if not.
func (r *Repeats) HasSample(s *schema.Sample) bool { return r.has(s, 0) }

// has is given a checksum of the line, which tells apart events that have the same time.
func (r *Repeats) has(record any, checksum uint32) (repeat bool) {
	t := *timeOf(record)
	fingerprint := math.Float64bits(t) ^ uint64(checksum)<<32
	switch v := record.(type) {
	case *schema.Sample:
		if repeat = r.hasHad(v); repeat {
			r.inRepeat = t != r.newest
		} else {
			r.extend(v)
		}
	case *schema.Start:
		if repeat = r.hasRare(fingerprint); repeat {
			r.inRepeat = t != r.newest
		} else {
			r.begin(t, t)
			clear(r.recent[:])
		}
	case *schema.End:
		if repeat = t > 0 && r.hasRare(fingerprint); !repeat && len(r.runs) > 0 {
			// Its totals include any sample of the run that comes after it.
			last := &r.runs[len(r.runs)-1]
			last.last, last.elapsed, r.highest = max(last.last, t), max(last.elapsed, v.DurationSec), max(r.highest, t)
		}
	case *schema.Mark:
		repeat = r.hasRare(fingerprint)
	default:
		repeat = r.inRepeat && r.covers(t) || r.hasRecent(fingerprint)
	}
	return repeat
}

func (r *Repeats) hasHad(s *schema.Sample) bool {
	if s.ElapsedSec == nil {
		return r.inRepeat && r.covers(s.T) || s.T <= r.highest && slices.Contains(r.inherited, fingerprintOf(s))
	}
	return s.T <= r.highest && slices.ContainsFunc(r.runs, func(run run) bool {
		return *s.ElapsedSec <= run.elapsed && s.T <= run.last && math.Abs(s.T-*s.ElapsedSec-run.origin) < sameOriginSec
	})
}

func (r *Repeats) extend(s *schema.Sample) {
	origin, elapsed := s.T, -1.0
	if s.ElapsedSec != nil {
		origin, elapsed = s.T-*s.ElapsedSec, *s.ElapsedSec
	} else {
		r.inherited = remember(r.inherited, fingerprintOf(s))
	}
	if n := len(r.runs); n == 0 || s.T < r.newest || elapsed >= 0 && math.Abs(origin-r.runs[n-1].origin) >= sameOriginSec {
		r.begin(origin, s.T)
	}
	last := &r.runs[len(r.runs)-1]
	last.elapsed, last.last = elapsed, s.T
	r.newest, r.highest, r.inRepeat = s.T, max(r.highest, s.T), false
}

// fingerprintOf takes in some readings, since a clock that was set back may give the same time again.
func fingerprintOf(s *schema.Sample) uint32 {
	const spread = 0x9e3779b97f4a7c15 // 2^64 over the golden ratio
	var sum uint64
	for _, n := range [...]uint64{uint64(Millis(s.T)), math.Float64bits(s.DtSec), math.Float64bits(s.CPUPctSum), s.RSSBytesSum, s.MinorFaults, s.NetRecvBytes} {
		sum = (sum ^ sum>>32 ^ n) * spread
	}
	return uint32(sum >> 32)
}

func (r *Repeats) begin(origin, t float64) {
	r.runs = remember(r.runs, run{origin: origin, elapsed: -1, first: t, last: t})
	r.newest, r.inRepeat = t, false
}

// covers allows for the events that are stamped just before a segment's start.
func (r *Repeats) covers(t float64) bool {
	return slices.ContainsFunc(r.runs, func(run run) bool { return t > run.first-1 && t <= run.last })
}

func (r *Repeats) hasRare(key uint64) bool {
	if slices.Contains(r.rare, key) {
		return true
	}
	r.rare = remember(r.rare, key)
	return false
}

func (r *Repeats) hasRecent(key uint64) bool {
	if slices.Contains(r.recent[:], key) {
		return true
	}
	r.recent[r.next], r.next = key, (r.next+1)%len(r.recent)
	return false
}

func remember[T any](list []T, item T) []T {
	return append(list[max(len(list)+1-mostRemembered, 0):], item)
}
