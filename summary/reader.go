package summary

import (
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

// mostCoresForALog decode as fast as one can fold.
const mostCoresForALog = 4

// Options say how logs are read. The zero value gives what the logger itself does.
type Options struct {
	// SteadyAfter, if not zero, adds a summary of the job without that much of its start.
	SteadyAfter time.Duration
	// WarmupCounter is the application's counter that ends its warm-up; vLLM's if empty.
	WarmupCounter string
	// WarmupSkip is how far that counter rises in warm-up; 1 if nil.
	WarmupSkip *float64
	// Follow is for logs that grow. Each Read goes on from the one before, which
	// takes some memory for each node, and half a line at the end of a log is no damage.
	Follow bool
	// Observe is given a pointer to each record of package schema that is read, which it
	// must not change. Steps of the node's clock are taken out of it, and repeated lines are left out.
	// One log's records come in order; several logs' come at once.
	Observe func(node schema.NodeFiles, record any)
}

// A Reader merges a job from its logs, and can do so again as they grow. It is
// not safe for concurrent use, and holds no file open between calls.
type Reader struct {
	fsys     fs.FS
	options  Options
	cuts     sync.Map // of *cutLog by log, if they are followed
	tracks   sync.Map // of *track by log, if they are followed
	peaks    peakFinder
	peers    *[unitKinds]peerLevels
	nodes    int // in the manifest
	decoders logfile.Decoders
}

// NewReader returns a Reader of the job in the top directory of fsys.
func NewReader(fsys fs.FS, options Options) *Reader {
	return &Reader{fsys: fsys, options: options, peaks: peakFinder{buckets: roundBuckets}, peers: new([unitKinds]peerLevels)}
}

// Read is [FromLogs] with the Reader's options. The manifest may have gained
// nodes since the last call.
func (r *Reader) Read(m schema.Manifest) (merged schema.Merged, problems []error) {
	if !r.options.Follow {
		r.peaks, r.peers = peakFinder{buckets: r.peaks.buckets}, new([unitKinds]peerLevels)
	}
	nodes, job := nodesOf(m), newMerger(m)
	phases := nodePhases{names: map[markName]bool{}, end: map[int]float64{}}
	var steady phaseMerger
	var found findings
	r.nodes = len(nodes)
	everyLog, anyLog := true, false
	r.replay(nodes, func(n *node) {
		fold := n.track
		hasLog := fold.segment != nil
		everyLog, anyLog = everyLog && (hasLog || n.summary == nil), anyLog || hasLog
		if hasLog {
			found.add(n)
			n.log = n.lastSegment()
			steady.add(fold.steady.result())
		} else if n.summary == nil {
			job.LinesSkipped += fold.skipped()
		}
		phases.note(n)
		job.add(n)
	})
	if everyLog {
		r.shareMarks(&phases, &job.phases)
	}

	merged = job.finish(nodes)
	if merged.MergedFrom = fromLogs; !anyLog && !everyLog {
		merged.MergedFrom = fromSummaries
	}
	if everyLog && merged.SamplesTotal > 0 {
		r.peaks.result().fill(&merged)
	}
	found.fill(&merged, &m, nodes, r.peers)
	if after := r.options.SteadyAfter; after > 0 && anyLog {
		merged.Steady = steadyOf(steady.result(), after.Seconds())
	}
	return merged, problemsOf(nodes)
}

// replay reads the logs in rounds. It hands each node to take, in order, as soon as
// it can, and then lets its fold go: a job that fits in a round never has many folds at once.
func (r *Reader) replay(nodes []*node, take func(*node)) {
	finished := make(map[*node]bool)
	for left := slices.Clone(nodes); len(left) > 0; left = slices.DeleteFunc(left, func(n *node) bool { return finished[n] }) {
		r.peaks.prepare(r.fsys, left)
		cores := min(workers()/len(left), mostCoresForALog)
		for n := range forEach(left, func(n *node) *node { return r.advance(n, cores) }) {
			finished[n] = n.track.done
			for ; len(nodes) > 0 && finished[nodes[0]]; nodes = nodes[1:] {
				take(nodes[0])
				nodes[0].track = nil
			}
		}
	}
}

// advance takes one node through a round.
func (r *Reader) advance(n *node, cores int) *node {
	if n.track == nil {
		n.track = r.track(n)
		// The summary is read first, so that a running job's log is never the older.
		if n.track.segment == nil {
			n.readSummaryExtent(r.fsys)
		}
	}
	n.track.log.Cores = cores
	if r.peaks.fill(r.fsys, n.track); n.track.done {
		n.takeReplay(r.fsys)
	}
	return n
}

func (r *Reader) track(n *node) *track {
	kept, _ := r.tracks.Load(n.entry.Log)
	t, known := kept.(*track)
	if !known {
		t = &track{entry: n.entry, options: r.options, detector: newDetector(newLevels(r.peers, r.nodes))}
		t.log.Name, t.log.Growing, t.log.Decoders = n.entry.Log, r.options.Follow, &r.decoders
		if r.options.Follow {
			r.tracks.Store(n.entry.Log, t)
		}
	}
	t.log.JobID = n.jobID
	return t
}

// readSummaryExtent keeps only how much the saved summary knows: it is seldom needed.
func (n *node) readSummaryExtent(fsys fs.FS) {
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
	n.problems = append(n.problems, n.track.log.Problems()...)
	replayed, hasLog := n.track.Summary()
	if hasLog {
		n.summary = &replayed
	}
	if n.saved != nil && (!hasLog || n.saved.exceeds(&replayed)) {
		n.readSummary(fsys)
	}
	if n.summary != nil {
		n.summary.LinesSkipped = n.track.skipped()
	}
}
