package index

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jobmon/jobmon/internal/job/locate"
)

const (
	// timeGrain is more than a step of a directory's time, which on Lustre is a second. A change
	// in the same step as the last leaves the time as it was.
	timeGrain = 2 * time.Second
	// relistAfter is for a file system that keeps no times for directories.
	relistAfter = 10 * time.Minute
	// A directory that was made for a job that ended long ago is looked at in one of so many scans.
	quietScans = 50
)

// directory is what was last found in one.
type directory struct {
	folder locate.Folder
	path   string // from the top

	// changed is by the file server's clock; the others are by ours.
	changed, seen, listed time.Time
	jobs                  []*Job // by ID
	below                 []*directory
	found                 locate.Listing
}

// refresh lists d and those below it again if they have changed, and appends them all to dirs.
func (d *directory) refresh(scan int, dirs []*directory) []*directory {
	if now := time.Now(); (scan+len(dirs))%quietScans == 0 || !d.isOfOldJobs(now) {
		changed, err := d.folder.Changed()
		if !changed.Equal(d.changed) {
			d.changed, d.seen = changed, now
		}
		if err != nil || !d.isSettled() || now.Sub(d.listed) > relistAfter {
			d.listed = now
			d.list()
		}
	}
	dirs = append(dirs, d)
	for _, below := range d.below {
		dirs = below.refresh(scan, dirs)
	}
	return dirs
}

// isSettled reports whether any change since the last listing must have changed the directory's
// time. The two clocks may differ by minutes.
func (d *directory) isSettled() bool {
	wait := timeGrain
	if d.found.Problems != nil {
		wait = time.Minute // a log that cannot be told whose it is may only have no line yet
	}
	age := d.listed.Sub(d.changed)
	return !d.changed.IsZero() && !d.listed.Before(d.seen) && (age > time.Hour || age > wait && d.listed.Sub(d.seen) > wait)
}

// isOfOldJobs is true where {jobid} made a directory for each job. Only a requeue can change one.
func (d *directory) isOfOldJobs(now time.Time) bool {
	if len(d.jobs) != 1 || d.below != nil || d.path == "." {
		return false
	}
	j := d.jobs[0]
	return !j.mustCheck && now.Sub(j.changed) > inactiveAfter && strings.Contains(path.Base(d.path), j.ID)
}

func (d *directory) list() {
	found := d.folder.List(d.found)
	name, before, jobs := d.name(), d.jobs, make([]*Job, len(found.Jobs))
	for i, entry := range found.Jobs {
		for len(before) > 0 && before[0].ID < entry.ID {
			before = before[1:]
		}
		isKnown := len(before) > 0 && before[0].ID == entry.ID
		if isKnown && (before[0].Entry == entry || before[0].Entry.Same(entry)) {
			jobs[i], found.Jobs[i] = before[0], before[0].Entry
			continue
		}
		if jobs[i] = (&Job{Dir: name, ID: entry.ID, Entry: entry, mustCheck: true}); isKnown && before[0].Live != nil {
			jobs[i].Live, jobs[i].read = before[0].Live, before[0].read // so that its logs are not read from the start
		}
	}
	var below []*directory
	for _, child := range found.Dirs {
		wanted := path.Join(d.path, child)
		if i, known := slices.BinarySearchFunc(d.below, wanted, func(d *directory, p string) int { return strings.Compare(d.path, p) }); known {
			below = append(below, d.below[i])
		} else {
			below = append(below, &directory{folder: d.folder.Child(child), path: wanted})
		}
	}
	d.jobs, d.below, d.found = jobs, below, found
}

// name is the path as UTF-8 that no other directory has.
func (d *directory) name() string {
	if !utf8.ValidString(d.path) || strings.HasPrefix(d.path, `"`) {
		return strconv.Quote(d.path)
	}
	return d.path
}
