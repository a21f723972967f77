package series

import (
	"io"
	"math"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// shortestLeap is in bytes. Less is as quickly read as searched.
const shortestLeap = 64 << 10

// leap moves on to a late sample of from's segment that ends by the time
// wanted, so that the last minute of a long log costs no more than the first.
// It reports whether it moved.
func (n *node) leap(text io.Reader, from *schema.Sample, wanted int64) (moved bool) {
	file, seekable := text.(io.ReaderAt)
	if !seekable || millis(from.T) >= wanted {
		return false
	}
	for low, high := n.log.position.Offset, sizeOf(text); high-low > shortestLeap; {
		middle := low + (high-low)/2
		sample, offset := sampleAfter(file, middle, high)
		if sample == nil || millis(sample.T) > wanted || !logfile.SameJob(sample.JobID, n.log.screen.JobID) || !inOneSegment(from, sample) {
			high = middle
			continue
		}
		low, moved = offset, true
		n.log.position.Offset, n.log.leapt = offset, true
	}
	return moved
}

// sampleAfter returns the first whole sample between two offsets, and an offset just before it.
func sampleAfter(file io.ReaderAt, from, to int64) (*schema.Sample, int64) {
	lines := ndjson.NewScanner(io.NewSectionReader(file, from, to-from), ndjson.Position{Offset: from})
	for begun := false; ; begun = true { // the first line may be the end of one
		offset := lines.Position().Offset
		line, err := lines.Next()
		if err != nil || line.Torn {
			return nil, 0
		}
		if !begun {
			continue
		}
		decoded, _ := logfile.Decode(line) // a bad line that matters is told when it is read in turn
		if sample, ok := decoded.(*schema.Sample); ok {
			return sample, offset
		}
	}
}

// inOneSegment keeps a leap from passing a job_start, which tells the attempt.
// logger-rs has no attempts.
func inOneSegment(a, b *schema.Sample) bool {
	if metric.Inherited(a) || metric.Inherited(b) {
		return metric.Inherited(a) == metric.Inherited(b)
	}
	const driftSec = 1
	return math.Abs((a.T-*a.ElapsedSec)-(b.T-*b.ElapsedSec)) < driftSec
}
