package series

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

const pollEvery = 500 * time.Millisecond

func (r *reader) follow(ctx context.Context, yield func(Bucket) bool) {
	r.followedSince = time.Now().UnixMilli()
	for watch := new(manifestWatch); ; {
		began := time.Now()
		watch.look(r)
		if !r.poll(ctx, false, yield) {
			return
		}
		// A large job is polled less often, to spare the file system.
		select {
		case <-time.After(min(max(pollEvery, time.Since(began)), 10*pollEvery)):
		case <-ctx.Done():
			return
		}
	}
}

// isOver reports whether no node will add anything, as far as the files tell.
func (r *reader) isOver(now int64) bool {
	starting, begun, newest := false, false, r.manifest.Attempt
	for _, n := range r.nodes {
		newest = max(newest, n.latest.attempt)
	}
	for _, n := range r.nodes {
		inLastAttempt := n.latest.attempt >= max(r.manifest.Attempt, 1)
		switch {
		case n.hasPending(), n.Current && inLastAttempt && n.isAlive(now):
			return false
		case r.followedSince > 0 && n.latest.ended && n.latest.attempt == newest && now-n.heard < n.linger:
			return false
		case n.Current:
			starting, begun = starting || !inLastAttempt, begun || inLastAttempt
		}
	}
	if !starting {
		return true
	}
	var since int64
	if created, err := time.Parse(schema.TimeLayout, r.manifest.Created); err == nil && created.UnixMilli() <= now {
		since = created.UnixMilli()
	}
	if !begun {
		since = max(since, r.followedSince)
	}
	_, unmerged := fs.Stat(r.fsys, r.manifest.MergedSummary)
	return unmerged == nil || now-since > metric.SilentAfter(0).Milliseconds()
}

// manifestWatch notices a new manifest, or new logs of a job that has none.
type manifestWatch struct {
	manifest, directory stamp
	logs                []string // those that have been looked at
}

type stamp struct{ size, time int64 }

// changed opens the file, which makes NFS forget what it had cached of it.
func (s *stamp) changed(fsys fs.FS, name string) bool {
	before := *s
	*s = stamp{}
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return *s != before // opening a FIFO would wait for ever
	}
	if file, err := fsys.Open(name); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			*s = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return *s != before
}

func (w *manifestWatch) look(r *reader) {
	name := manifest.Name(r.manifest.JobID)
	dircache.RefreshFS(r.fsys)
	newNames := w.directory.changed(r.fsys, ".")
	var m schema.Manifest
	var err error
	switch {
	case w.manifest.changed(r.fsys, name):
		m, err = manifest.Read(r.fsys, name)
	case w.manifest == stamp{} && newNames && w.hasNewLogs(r):
		m, err = manifest.Rebuild(r.fsys, r.manifest.JobID, logsOf(r.manifest)...)
	default:
		return
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.tell(err)
	}
	// Nodes that join at once can publish over each other for a moment.
	if err == nil && (m.Attempt > r.manifest.Attempt || m.Attempt == r.manifest.Attempt && len(m.Files) >= len(r.manifest.Files)) {
		r.adopt(m)
	}
}

func logsOf(m schema.Manifest) (logs []string) {
	for _, entry := range logfile.Logs(m) {
		logs = append(logs, entry.Log)
	}
	return logs
}

// hasNewLogs keeps the rebuilding of a manifest, which reads every log, for when it is needed.
func (w *manifestWatch) hasNewLogs(r *reader) (found bool) {
	prefix := strings.TrimSuffix(manifest.Name(r.manifest.JobID), ".manifest.json") + "_"
	entries, _ := fs.ReadDir(r.fsys, ".") // then there is nothing new
	for _, entry := range entries {
		name := logfile.Plain(entry.Name())
		if !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, ".log") || r.byLog[name] != nil || slices.Contains(w.logs, name) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Size() == 0 {
			w.directory = stamp{} // it cannot say whose it is yet, so look again
			continue
		}
		w.logs, found = append(w.logs, name), true
	}
	return found
}
