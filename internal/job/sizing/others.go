package sizing

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// The look for a job's other runs is bounded, whatever its directory holds.
const (
	mostListed = 20_000 // names
	mostOpened = 200    // jobs
	// Runs with no merged summary are read from their logs, up to this much in all.
	mostLogBytes = 8 << 20
)

// AdviseAmongOthers is [advice.For], but advises no less than the job's other runs in its directory have needed.
func AdviseAmongOthers(found locate.Job, m *schema.Merged, rates *billing.Rates) []schema.Advice {
	alone := advice.For(m, rates)
	if len(alone) == 0 || m.ArrayJobID != "" || m.Outcome == schema.OutcomeRunning || NameOf(m).Text == schema.Unknown {
		return alone // it has no smaller request, or no other run can be told
	}
	others := otherRuns(found.FS(), NameOf(m), idsAround(found.FS(), manifest.Safe(m.JobID)))
	return inDir(found.Dir, advice.ForRun(m, rates, needsOf(others, rates)))
}

// AdviseArrayAmongOthers is the same for [advice.ForArray].
func AdviseArrayAmongOthers(array locate.Named, tasks []advice.Task, read func(place int) *schema.Merged, rates *billing.Rates) []schema.Advice {
	isTask := make(map[*locate.Entry]bool, len(array.Jobs))
	for i := range array.Jobs {
		isTask[array.Jobs[i].Entry] = true
	}
	var ids []string
	for _, entry := range array.Listed {
		if !isTask[entry] {
			ids = append(ids, entry.ID)
		}
	}
	first := array.Jobs[0]
	others := otherRuns(first.FS(), NameOf(read(0)), nearest(ids, first.Entry.ID))
	return inDir(first.Dir, advice.ForArray(tasks, read, rates, needsOf(others, rates)...))
}

func needsOf(runs []*schema.Merged, rates *billing.Rates) (needs []advice.Needs) {
	for _, run := range runs {
		run.Outcome = outcome.Of(run, time.Now())
		needs = append(needs, advice.NeedsOf(run, rates))
	}
	return needs
}

// inDir adds the directory to the command that ends the advice on other runs.
func inDir(dir string, all []schema.Advice) []schema.Advice {
	for i, a := range all {
		if a.Code == "other_runs" && dir != "." {
			all[i].Message += " " + human.ShellWord(dir)
		}
	}
	return all
}

// otherRuns returns the jobs among ids that have a name. It passes over what cannot be read, of which ls tells.
func otherRuns(files fs.FS, name Name, ids []string) (runs []*schema.Merged) {
	type neighbour struct {
		saved    *schema.Merged
		unmerged *schema.Manifest
	}
	if name.Text == schema.Unknown {
		return nil
	}
	read := func(id string) neighbour {
		if saved, err := summary.ReadMerged(files, manifest.New(schema.Identity{JobID: id}).MergedSummary); err == nil {
			if NameOf(&saved) != name || !load.IsPlausible(&saved) {
				return neighbour{}
			}
			load.Complete(&saved)
			return neighbour{saved: &saved}
		}
		if listed, err := manifest.Read(files, manifest.Name(id)); err == nil && nameOf(listed.Identity, opt.Value(listed.Booking)) == name {
			return neighbour{unmerged: &listed}
		}
		return neighbour{}
	}
	bytesLeft := int64(mostLogBytes)
	for n := range parallel.Map(slices.Values(ids), 16, read) {
		if n.saved != nil {
			runs = append(runs, n.saved)
		} else if n.unmerged != nil {
			if size := sizeOfLogs(files, *n.unmerged); size <= bytesLeft {
				fromLogs, _ := summary.NewReader(files, summary.Options{}).Read(*n.unmerged)
				runs, bytesLeft = append(runs, &fromLogs), bytesLeft-size
			}
		}
	}
	return runs
}

// sizeOfLogs is over any bound if a log is compressed or absent, since its text could then be of any size.
func sizeOfLogs(files fs.FS, m schema.Manifest) (size int64) {
	for _, entry := range logfile.Logs(m) {
		info, err := fs.Stat(files, entry.Log)
		if err != nil || size > mostLogBytes {
			return mostLogBytes + 1
		}
		size += info.Size()
	}
	return size
}

// idsAround lists the directory for the ids nearest to a job's own, as they are in file names. A directory that is too large to list
// is a whole site's, where ids follow each other.
func idsAround(files fs.FS, own string) []string {
	ids, whole := listIDs(files)
	rest := strings.TrimLeft(own, digits)
	if number, err := strconv.Atoi(strings.TrimSuffix(own, rest)); err == nil && !whole {
		for n := max(number-mostOpened/2, 0); n <= number+mostOpened/2; n++ {
			ids = append(ids, strconv.Itoa(n)+rest)
		}
	}
	return nearest(ids, own)
}

// nearest returns the ids on either side of own.
func nearest(ids []string, own string) []string {
	slices.SortFunc(ids, compareIDs)
	ids = slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == own })
	at, _ := slices.BinarySearchFunc(ids, own, compareIDs)
	first := max(min(at-mostOpened/2, len(ids)-mostOpened), 0)
	return ids[first:min(first+mostOpened, len(ids))]
}

func listIDs(files fs.FS) (ids []string, whole bool) {
	file, err := files.Open(".")
	if err != nil {
		return nil, false
	}
	defer file.Close()
	dir, ok := file.(fs.ReadDirFile)
	if !ok {
		return nil, false
	}
	entries, _ := dir.ReadDir(mostListed) // those before an error will do
	for _, entry := range entries {
		name, ours := strings.CutPrefix(entry.Name(), "psutil_")
		for _, suffix := range []string{".manifest.json", ".summary.json"} {
			if id, ok := strings.CutSuffix(name, suffix); ours && ok && !strings.HasSuffix(id, ".log") {
				ids = append(ids, id)
			}
		}
	}
	return ids, len(entries) < mostListed
}
