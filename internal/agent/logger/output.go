package logger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/fastjson"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// output is a node's files. The sampling goroutine only changes it in memory,
// and its flusher writes it.
type output struct {
	plan    config.Plan
	dir     string
	entry   schema.NodeFiles
	start   *schema.Start
	booked  schema.Booked
	fold    *summary.Fold
	log     *ndjson.Writer
	samples *fastjson.Plan[schema.Sample]
	flusher *flusher
	dropped uint64
	// unmerged is true if this node removed a merged summary, and so may have to write it again.
	unmerged bool
}

// openOutput begins a segment: in the manifest, in the log and in the summary.
func openOutput(l *Logger, dir string, start *schema.Start, scheduler schema.Source) (*output, error) {
	o := &output{plan: l.Plan, dir: dir, entry: l.Plan.Entry(l.Plan.Host), start: start, booked: start.Booked}
	m := o.plan.Manifest(time.Now())
	var err error
	if o.fold, err = resumeFold(os.DirFS(dir), o.entry); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the earlier log in %s: %w", dir, err)
	}
	_, resumed := o.fold.Summary()
	o.fold.Add(start)
	if resumed {
		// The last segment's summary says that this node has finished.
		if err := o.writeSummary(o.summary()); err != nil {
			return nil, err
		}
	}
	o.unmerged = os.Remove(filepath.Join(dir, m.MergedSummary)) == nil

	o.log, o.samples = ndjson.NewWriter(filepath.Join(dir, o.entry.Log)), fastjson.NewPlan[schema.Sample]()
	if err := errors.Join(o.log.AppendHead(start), o.log.Flush()); err != nil {
		return nil, CannotWrite(dir, err)
	}
	if _, err := manifest.Join(dir, m, o.entry.Log, *start); err != nil {
		l.Hub.Report(fmt.Sprintf("dashboards may not find %s: %v", o.plan.Host, err))
	}
	o.flusher = startFlusher(o, l.Hub.Report)
	o.add(&schema.SourceChange{Event: schema.EventSource, T: start.T, Source: scheduler})
	return o, nil
}

// add folds a record even if the log has no room for it, so that the node's
// summary stays exact.
func (o *output) add(record any) {
	write, line := o.log.Append, record
	switch r := record.(type) {
	case *schema.Sample:
		if limit := r.MemLimitBytes; limit != nil && *limit != o.booked.BookedMemBytes {
			o.booked, _ = booked(*o.start.Booking, limit)
		}
		r.Identity, r.Hostname, r.Booked, r.Topology = o.start.Identity, o.start.Hostname, o.booked, o.start.Topology
		line = o.samples.Of(r)
	case *schema.SourceChange, *schema.Signal, *schema.End:
		write = o.log.AppendVital
	}
	o.fold.Add(record)
	if write(line) != nil {
		o.dropped++
	}
	o.flusher.soon()
}

// rejoin puts the node back in a manifest that may have been removed.
func (o *output) rejoin() error {
	_, err := manifest.Join(o.dir, o.plan.Manifest(time.UnixMilli(int64(o.start.T*1000))), o.entry.Log, *o.start)
	return err
}

func (o *output) summary() *schema.NodeSummary {
	s, _ := o.fold.Summary() // a segment has begun
	return &s
}

func (o *output) writeSummary(s *schema.NodeSummary) error {
	return atomicfile.WriteJSON(filepath.Join(o.dir, o.entry.Summary), s)
}

func (o *output) checkpoint() {
	if o != nil {
		o.flusher.summary.Store(o.summary())
		o.flusher.soon()
	}
}

func (o *output) flushNow() {
	if o != nil {
		o.flusher.now()
	}
}

// saveAll writes everything now, because KILL may come before the end. The first
// node also merges the checkpoints that the others write at the same moment.
func (o *output) saveAll() {
	if o == nil {
		return
	}
	o.checkpoint()
	o.flusher.now()
	if o.plan.Leads() && !o.plan.NoMerge {
		time.AfterFunc(time.Second, func() {
			o.flusher.do(func() {
				if job, err := finalize.Open(o.dir, o.start.JobID); err == nil {
					_, _ = job.Merge() // the final merge reports any error
				}
			})
		})
	}
}
