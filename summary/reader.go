package summary

import (
	"io/fs"
	"time"

	"github.com/jobmon/jobmon/schema"
)

// Options say how logs are read. The zero value gives what the logger itself does.
type Options struct {
	// SteadyAfter, if not zero, adds the figures of the job without that much of its start.
	SteadyAfter time.Duration
	// WarmupCounter is the application's counter that ends its warm-up; vLLM's if empty.
	WarmupCounter string
	// WarmupSkip is how far that counter rises in warm-up; 1 if nil.
	WarmupSkip *float64
	// Follow leaves a last line until its newline has come. Set it to read more than once.
	Follow bool
	// Observe is given a pointer to each record of package schema that is read, which it
	// must not change. Steps of the node's clock are undone in it. One log's records come in order; several logs' come at once.
	Observe func(node schema.NodeFiles, record any)
}

// A Reader merges a job from its logs, and can do so again as they grow. It is
// not safe for concurrent use, and holds no file open between calls.
type Reader struct {
	fsys    fs.FS
	options Options
	tracks  map[string]*track // by log
	aligner aligner
}

// NewReader returns a Reader of the job in the top directory of fsys.
func NewReader(fsys fs.FS, options Options) *Reader {
	return &Reader{fsys: fsys, options: options, tracks: map[string]*track{}, aligner: aligner{buckets: roundBuckets}}
}

// Read is [FromLogs], but reads only what the logs have gained since the last
// call. The manifest may have gained nodes.
func (r *Reader) Read(m schema.Manifest) (merged schema.Merged, trouble []error) {
	nodes := nodesOf(m)
	var tracks []*track
	for _, n := range nodes {
		n.track = r.track(n.entry)
		n.track.screen.JobID = n.jobID
		tracks = append(tracks, n.track)
	}
	// Summaries are read first, so that a running job's log is never the older.
	inParallel(nodes, func(n *node) {
		if !r.options.Follow || n.track.fold.segment == nil {
			n.glanceAtSummary(r.fsys)
		}
	})
	peaks := r.aligner.align(r.fsys, tracks)

	inParallel(nodes, func(n *node) { n.takeReplay(r.fsys) })

	everyLog, anyLog := true, false
	var skippedInEmptyLogs uint64
	for _, n := range nodes {
		hasLog := n.track.fold.segment != nil
		everyLog, anyLog = everyLog && (hasLog || n.summary == nil), anyLog || hasLog
		if n.summary == nil {
			skippedInEmptyLogs += n.track.fold.skipped
		}
	}
	merged = merge(m, nodes)
	merged.LinesSkipped += skippedInEmptyLogs
	if merged.MergedFrom = "logs"; !anyLog && !everyLog {
		merged.MergedFrom = "summaries"
	}
	if everyLog && merged.SamplesTotal > 0 {
		peaks.fill(&merged)
	}
	addWarnings(&merged, nodes)
	if after := r.options.SteadyAfter; after > 0 && anyLog {
		merged.Steady = mergeSteady(nodes, after.Seconds())
	}
	return merged, troubleOf(nodes)
}

func (r *Reader) track(entry schema.NodeFiles) *track {
	t := r.tracks[entry.Log]
	if t == nil {
		t = &track{replay: replay{entry: entry, fold: Fold{options: r.options, watch: newWatch()}}}
		r.tracks[entry.Log] = t
	}
	t.done, t.err = false, nil
	return t
}

// glanceAtSummary keeps only how much the saved summary knows: it is seldom
// needed, and a big job's would double the memory used.
func (n *node) glanceAtSummary(fsys fs.FS) {
	if n.readSummary(fsys); n.summary != nil {
		n.saved, n.summary = &extent{n.summary.Samples, n.summary.Partial}, nil
	}
}

// extent is how much of a node's run a summary covers.
type extent struct {
	samples uint64
	partial bool
}

func (e *extent) exceeds(s *schema.NodeSummary) bool {
	return e.samples > s.Samples || e.samples == s.Samples && s.Partial && !e.partial
}

// takeReplay makes the log's summary the node's, unless the saved one knows more.
func (n *node) takeReplay(fsys fs.FS) {
	n.trouble = append(n.trouble, n.track.trouble()...)
	replayed, hasLog := n.track.fold.Summary()
	if hasLog {
		n.summary = &replayed
	}
	if n.saved != nil && (!hasLog || n.saved.exceeds(&replayed)) {
		n.readSummary(fsys)
	}
	if n.summary != nil {
		n.summary.LinesSkipped = n.track.fold.skipped
	}
}
