package live

import (
	"errors"
	"io"
	"io/fs"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// The end of a log is read in a stretch that grows until it holds all that is
// fresh. The first holds a minute of most logs.
const (
	firstStretch   = 64 << 10
	longestStretch = 16 << 20
)

// ending is the latest record of each kind in a stretch of a log.
type ending struct {
	first, last float64 // times
	start       *schema.Start
	sample      *schema.Sample
	ended       bool
	how         outcome.NodeEnd
	health      *schema.GPUHealthReport
	disk        *schema.Disk
	fabric      *schema.Fabric
	xids        []*schema.XID
}

func (j Job) readNode(fsys fs.FS, entry schema.NodeFiles) Node {
	n := Node{Hostname: entry.Hostname, State: Starting}
	text, found, err := logfile.Open(fsys, entry.Log, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return n
	}
	if err != nil {
		n.State, n.Err = Silent, err
		return n
	}
	defer text.Close()
	file, seekable := text.(io.ReadSeeker)
	if found != entry.Log || !seekable { // only a log that is done with is compressed
		n.State = Finished
		return n
	}
	end, err := j.readEnding(file)
	switch {
	case err != nil:
		n.State, n.Err = Silent, logfile.FileError(found, err)
	case end.last > 0 && !j.isOfEarlierAttempt(end):
		j.describe(&n, end)
	}
	return n
}

// isOfEarlierAttempt is true of a requeued job's log until its node starts again.
func (j Job) isOfEarlierAttempt(end ending) bool {
	if end.start != nil {
		return max(end.start.Attempt, 1) < j.Manifest.Attempt
	}
	return j.Manifest.Attempt > 1 && end.last < j.created()
}

func (j Job) readEnding(file io.ReadSeeker) (ending, error) {
	size, err := file.Seek(0, io.SeekEnd)
	for stretch := int64(firstStretch); err == nil; stretch *= 4 {
		from := max(size-stretch, 0)
		if _, err = file.Seek(from, io.SeekStart); err != nil {
			break
		}
		var end ending
		err = end.scan(io.LimitReader(file, size-from))
		enough := end.start != nil || end.sample != nil && (end.ended || !j.IsFresh(end.first))
		if enough || from == 0 || stretch >= longestStretch {
			return end, err
		}
	}
	return ending{}, err
}

// scan decodes few samples, since nearly all of a log is samples. A stretch may
// begin in the middle of a line, which is then no record.
func (e *ending) scan(text io.Reader) error {
	var latest, before []byte // samples; the one before stands in if the latest is damaged
	takeSample := func() {
		if len(latest) > 0 && !e.take(latest) {
			e.take(before)
		}
		latest, before = latest[:0], before[:0]
	}
	for lines := ndjson.NewScanner(text, ndjson.Position{}); ; {
		line, err := lines.Next()
		if err != nil || line.Torn {
			if takeSample(); errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if e.first > 0 && logfile.IsSample(line) {
			latest, before = before[:0], latest
			latest = append(latest, line.Text...)
			continue
		}
		takeSample()
		e.take(line.Text)
	}
}

func (e *ending) take(line []byte) (readable bool) {
	decoded, err := logfile.Decode(ndjson.Line{Text: line})
	var t float64
	switch r := decoded.(type) {
	case *schema.Start:
		*e, t = ending{first: e.first, start: r}, r.T
	case *schema.Sample:
		e.sample, e.ended, t = r, false, r.T
	case *schema.End:
		e.ended, e.how.Exit, t = true, r.Exit, r.T
	case *schema.Signal:
		e.how.Signal = r.Signal
	case *schema.GPUHealthReport:
		e.health = r
	case *schema.Disk:
		e.disk = r
	case *schema.Fabric:
		e.fabric = r
	case *schema.XID:
		e.xids = append(e.xids, r)
	}
	if t > 0 {
		if e.last = t; e.first == 0 {
			e.first = t
		}
	}
	return err == nil
}

func (j Job) describe(n *Node, end ending) {
	n.LastSeen, n.Last, n.end = end.last, end.sample, end.how
	var interval float64
	if end.sample != nil {
		interval, n.identity = metric.Interval(end.sample), end.sample.Identity
	} else if end.start != nil {
		interval, n.identity = end.start.IntervalSec, end.start.Identity
	}
	switch {
	case end.ended:
		n.State = Finished
	case j.At-end.last > metric.SilentAfter(interval).Seconds():
		n.State = Silent
	default:
		n.State = Running
		j.takeFresh(n, end)
	}
}

func (j Job) takeFresh(n *Node, end ending) {
	if end.sample != nil && j.IsFresh(end.sample.T) {
		n.Sample = end.sample
	}
	if end.health != nil && j.IsFresh(end.health.T) {
		n.Health = end.health
	}
	if end.disk != nil && j.IsFresh(end.disk.T) {
		n.Disk = end.disk
	}
	if end.fabric != nil && j.IsFresh(end.fabric.T) {
		n.Fabric = end.fabric
	}
	n.XIDs = map[string]uint64{}
	for _, xid := range end.xids {
		if j.IsFresh(xid.T) {
			n.XIDs[xid.UUID] = xid.XID
		}
	}
}
