package locate

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/job/bucket"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/logfile"
)

// mostCompared bounds how many manifests are opened to find the newest.
const mostCompared = 200

// entry is a file that is named as a job's are.
type entry struct {
	dir, name string
	time      time.Time
}

func (e entry) path() string { return join(e.dir, e.name) }

// index returns the path, without its suffix, of a manifest or of an archive, which holds one.
func (e entry) index() string {
	for _, suffix := range []string{manifestSuffix, archive.Suffix} {
		if stem, ok := strings.CutSuffix(e.path(), suffix); ok {
			return stem
		}
	}
	return ""
}

func (e entry) job() (Job, error) {
	in := Folder{path: e.dir}
	return fromFile(in, in, e.name)
}

// list takes in the spare directories. It fails only if it was given one directory, and cannot read it.
func list(dirs []string) ([]entry, error) {
	var files, spares []entry
	for _, dir := range dirs {
		names, err := fs.ReadDir(At(dir), ".")
		if err != nil && len(dirs) == 1 {
			return nil, logfile.FileError(dir, err)
		}
		for _, name := range names {
			if strings.HasPrefix(name.Name(), prefix) {
				file := entry{dir: dir, name: name.Name()}
				if bucket.Is(dir) { // whose listing has the times
					info, _ := name.Info()
					file.time = info.ModTime()
				}
				files = append(files, file)
			} else if name.IsDir() && jobid.IsSpareDir(name.Name()) {
				spare, _ := list([]string{join(dir, name.Name())}) // another user's may be closed to us
				spares = append(spares, spare...)
			}
		}
	}
	return append(files, spares...), nil
}

// oneForEachJob keeps the manifests and archives, and the logs that have none. If there is
// neither, summaries will do.
func oneForEachJob(files []entry) []entry {
	indexed := map[string]bool{}
	for _, f := range files {
		if index := f.index(); index != "" {
			indexed[index] = true
		}
	}
	kept := slices.DeleteFunc(slices.Clone(files), func(f entry) bool {
		for i, c := range f.path() {
			if c == '_' && isLog(f.name) && indexed[f.path()[:i]] {
				return true
			}
		}
		return f.index() == "" && !isLog(f.name)
	})
	if len(kept) == 0 {
		return files
	}
	return kept
}

// newest goes by when the manifests say that they were made, which survives a
// copy. Other files go by their times.
func newest(dirs []string, searched string) (Job, error) {
	files, err := list(dirs)
	if err != nil {
		return Job{}, err
	}
	if len(files) == 0 {
		return Job{}, fmt.Errorf("no job in %s; name a job's file or directory, or give --dir; jobsum ls lists those in directories below", describe(searched))
	}
	files = oneForEachJob(files)
	for i, f := range files {
		if !f.time.IsZero() {
			continue
		}
		if info, err := At(f.dir).Stat(f.name); err == nil {
			files[i].time = info.ModTime()
		}
	}
	latestFirst := func(a, b entry) int { return b.time.Compare(a.time) }
	slices.SortFunc(files, func(a, b entry) int { return cmp.Or(latestFirst(a, b), strings.Compare(b.name, a.name)) })
	files = files[:min(len(files), mostCompared)]
	for i, f := range files {
		if f.index() != "" {
			job, _ := f.job() // if it is the newest, its fault is told below
			files[i].time = cmp.Or(job.created(), f.time)
		}
	}
	slices.SortStableFunc(files, latestFirst)
	return files[0].job()
}
