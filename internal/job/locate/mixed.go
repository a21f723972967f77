package locate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// The first release appended a new job to the logs of an earlier one with its
// id. Such files are left as they are, and read as the jobs that they hold.

// partMark is between a path or an id, and the number of one of its jobs.
const partMark = "@"

// A Part says which of the jobs in a mixed set of files a [Job] is.
type Part struct {
	// Number counts from 1, the oldest.
	Number, Of int
	// Copied is true if its logger took the name, project and booking from the earlier job's manifest.
	Copied bool

	whole Job
}

// Whole returns the files as they are, with every job that they hold.
func (j Job) Whole() Job {
	if j.Part != nil {
		return j.Part.whole
	}
	return j
}

// Newest returns the last job that the files hold, which is nearly always the only one.
func (j Job) Newest() Job {
	if !j.mayBeMixed() {
		return j
	}
	parts := j.Parts()
	newest := parts[len(parts)-1]
	if len(parts) > 1 {
		newest.Notes = append(newest.Notes, fmt.Errorf("these files hold %d jobs with the id %s, and this is the newest; the oldest is %s",
			len(parts), j.Manifest.JobID, human.ShellWord(parts[0].Path())))
	}
	return newest
}

// mayBeMixed reads no log.
func (j Job) mayBeMixed() bool {
	m, err := summary.ReadMerged(j.FS(), j.Manifest.MergedSummary)
	if err != nil || len(m.Attempts) == 0 {
		const shortestReuse = time.Hour // so that following a job that has just begun costs nothing
		if time.Since(j.created()) < shortestReuse {
			return false
		}
		m, _ = summary.FromSummaries(j.FS(), j.Manifest)
	}
	return jobid.MayBeMixed(&m)
}

// part is one job's share of the logs.
type part struct {
	jobid.Run
	copied bool
	ranges map[string]byteRange // by log
}

// Parts reads the logs, and returns the jobs that they hold, the oldest first. There is one at least.
func (j Job) Parts() []Job {
	parts := j.split()
	if len(parts) < 2 {
		return []Job{j}
	}
	jobs := make([]Job, len(parts))
	for i, p := range parts {
		files := &partFiles{whole: j.FS(), ranges: p.ranges}
		m, err := manifest.Rebuild(files, j.Manifest.JobID, slices.Sorted(maps.Keys(p.ranges))...)
		if err != nil {
			return []Job{j}
		}
		m.Created = time.Unix(int64(p.First), 0).Format(schema.TimeLayout)
		jobs[i] = Job{Dir: j.Dir, Manifest: m, files: files, Notes: slices.Clone(j.Notes), Part: &Part{i + 1, len(parts), p.copied, j}}
	}
	return jobs
}

// split returns nil if a log cannot be read: whoever reads the job says why.
func (j Job) split() (parts []*part) {
	type segment struct {
		log string
		logfile.Span
	}
	var segments []segment
	for _, log := range logfile.Logs(j.Manifest) {
		spans, err := logfile.Spans(j.FS(), log.Log)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		for _, span := range spans {
			if logfile.SameJob(span.Start.JobID, j.Manifest.JobID) {
				segments = append(segments, segment{log.Log, span})
			}
		}
	}
	slices.SortStableFunc(segments, func(a, b segment) int { return cmp.Compare(a.Start.T, b.Start.T) })
	for _, s := range segments {
		run := jobid.NewRun(s.Start.Identity, s.Start.Lineage, s.Start.Booking, s.Start.T)
		run.LimitSec = cmp.Or(run.LimitSec, float64(s.Start.BookedWalltimeSec))
		copied := len(parts) > 0 && parts[0].StartsWith(run) && parts[0].IsOverBy(run.First)
		if copied {
			run.Start = 0
		}
		if len(parts) == 0 || jobid.Differ(parts[len(parts)-1].Run, run) {
			parts = append(parts, &part{Run: run, copied: copied, ranges: map[string]byteRange{}})
		}
		p := parts[len(parts)-1]
		if run.Attempt > p.Attempt {
			p.Attempt, p.Start = run.Attempt, cmp.Or(run.Start, run.First)
		}
		p.Last = max(p.Last, s.Last)
		r, seen := p.ranges[s.log]
		if !seen {
			r.from = s.From
		}
		p.ranges[s.log] = byteRange{min(r.from, s.From), max(r.to, s.To)}
	}
	return parts
}

// cutPart takes a job's number off the end of a name; 0 if it has none.
func cutPart(name string) (rest string, number int) {
	at := strings.LastIndex(name, partMark)
	if number, err := strconv.Atoi(name[at+1:]); at > 0 && err == nil && number > 0 {
		if _, err := os.Lstat(name); err != nil {
			return name[:at], number
		}
	}
	return name, 0
}

func (j Job) numbered(number int) (Job, error) {
	parts := j.Parts()
	if number > len(parts) {
		return Job{}, fmt.Errorf("%s holds %s, so there is no %s%d", j.Path(), human.Count(len(parts), "job"), partMark, number)
	}
	return parts[number-1], nil
}
