package timeline

import (
	"io/fs"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

// marginSec is read on both sides of a range, since a disk reading, a scrape and a profile each cover the time since the last.
const marginSec = 120

// A Reader fills a Timeline with no merge, for a closer look at some nodes or at a range of time.
// It searches an uncompressed log for the range. What cannot be read is for the merge to report.
type Reader struct {
	*Timeline
	logs map[string]*place
}

type place struct {
	logfile.Cursor
	pastRange bool
}

// NewReader returns a Reader that has read nothing.
func NewReader(m schema.Manifest, want Want) *Reader {
	return &Reader{New(m, want), map[string]*place{}}
}

// Read reads what the logs that m lists have gained. m may list only some of the job's.
func (r *Reader) Read(fsys fs.FS, m schema.Manifest) {
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, log := range logfile.Logs(m) {
		at := r.logs[log.Log]
		if at == nil {
			at = &place{Name: log.Log, JobID: m.JobID, Growing: true}
			if r.logs[log.Log] = at; r.want.To > 0 {
				at.SkipTo(logfile.Millis(r.want.From - marginSec))
			}
		}
		if !at.pastRange {
			readers.Go(func() error { r.readLog(fsys, log.NodeFiles, at); return nil })
		}
	}
	_ = readers.Wait() // none fails
}

func (r *Reader) readLog(fsys fs.FS, entry schema.NodeFiles, at *place) {
	at.pastRange = !at.Read(fsys, func(record *logfile.Record) bool {
		r.Observe(entry, record.Value)
		sample, ok := record.Value.(*schema.Sample)
		return !ok || r.want.To == 0 || sample.T <= r.want.To+max(marginSec, 11*sample.DtSec) // a profile covers ten samples
	})
}
