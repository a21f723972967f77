package locate

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
)

// Entry is a job as its files' names tell it. Nothing has been read.
type Entry struct {
	Dir string
	// ID is the job's id as it stands in file names: see manifest.Safe.
	ID string
	// The names of those that exist in Dir, else "".
	Manifest, Merged, Archive string
	// NodeFiles are the logs and node summaries in Dir that have the usual names.
	NodeFiles []string

	folder folder
	part   *Job // nil unless [Entry.Parts] made it
}

// Path returns a file that stands for the job, as [Find] takes it.
func (e Entry) Path() string {
	if e.part != nil {
		return e.part.Path()
	}
	return filepath.Join(e.Dir, e.mainFile())
}

// IsLoose reports whether the job has files that an archive would hold.
func (e Entry) IsLoose() bool { return e.Manifest != "" || len(e.NodeFiles) > 0 }

func (e Entry) mainFile() string {
	if index := cmp.Or(e.Manifest, e.Archive); index != "" {
		return index
	}
	var log, other string
	for _, name := range e.NodeFiles {
		if other = cmp.Or(other, name); isLog(name) {
			log = cmp.Or(log, name)
		}
	}
	return cmp.Or(log, other, e.Merged)
}

// FS returns the files in Dir as they are, without looking into an archive.
func (e Entry) FS() fs.FS { return e.folder }

// Open reads the job's manifest, or rebuilds it.
func (e Entry) Open() (Job, error) {
	if e.part != nil {
		return *e.part, nil
	}
	return fromFile(e.folder, listed{e.folder, e.NodeFiles}, e.mainFile())
}

// Parts returns an entry for each job that the files hold, the oldest first; nil if they hold only one.
func (e Entry) Parts() (entries []Entry) {
	whole, err := e.Open()
	if err != nil {
		return nil
	}
	for _, job := range whole.Parts() {
		if job.Part != nil {
			e.part, e.Merged = &job, "" // the merged summary is of them all
			entries = append(entries, e)
		}
	}
	return entries
}

// Walk yields every job in dir and below it, in the order of their names. It
// follows no link to a directory and enters no hidden one, where snapshots
// live. What it cannot read it yields as an error, and goes on.
func Walk(dir string) iter.Seq2[Entry, error] { return folder{path: dir}.walk }

// WalkRoot is [Walk], but neither it nor the jobs that it finds read anything
// outside root, whatever links there are. root must stay open while they are used.
func WalkRoot(root *os.Root) iter.Seq2[Entry, error] {
	return folder{path: root.Name(), root: root, inRoot: "."}.walk
}

func (f folder) walk(yield func(Entry, error) bool) {
	for pending := []folder{f}; len(pending) > 0; {
		next := pending[len(pending)-1]
		jobs, dirs, problems := next.scan()
		for _, err := range problems {
			if !yield(Entry{}, err) {
				return
			}
		}
		for _, job := range jobs {
			if !yield(*job, nil) {
				return
			}
		}
		pending = pending[:len(pending)-1]
		for _, name := range slices.Backward(dirs) {
			pending = append(pending, next.child(name))
		}
	}
}

// scan lists one directory.
func (f folder) scan() (jobs []*Entry, dirs []string, problems []error) {
	names, dirs, err := f.names()
	if err != nil {
		problems = append(problems, logfile.FileError(f.path, err))
	}
	byID := map[string]*Entry{}
	job := func(id string) *Entry {
		if byID[id] == nil {
			byID[id] = &Entry{Dir: f.path, ID: id, folder: f}
		}
		return byID[id]
	}
	var nodeFiles []string
	for _, name := range names {
		rest := strings.TrimPrefix(name, prefix)
		if isLog(name) || strings.HasSuffix(name, nodeSummarySuffix) {
			nodeFiles = append(nodeFiles, name)
		} else if id, ok := strings.CutSuffix(rest, manifestSuffix); ok {
			job(id).Manifest = name
		} else if id, ok := strings.CutSuffix(rest, summarySuffix); ok {
			job(id).Merged = name
		} else if id, ok := strings.CutSuffix(rest, archive.Suffix); ok {
			job(id).Archive = name
		}
	}
	slices.Sort(nodeFiles)
	for _, name := range nodeFiles {
		// An id may hold "_", and so may a host. Where the name leaves doubt, the file tells.
		id := name[len(prefix):max(strings.LastIndex(name, "_"), len(prefix))]
		if byID[id] == nil {
			file, err := identify(f, name)
			if err != nil {
				problems = append(problems, In(f.path, err))
				continue
			}
			id = manifest.Safe(file.JobID)
		}
		job(id).NodeFiles = append(job(id).NodeFiles, name)
	}
	slices.Sort(dirs)
	return slices.SortedFunc(maps.Values(byID), func(a, b *Entry) int { return strings.Compare(a.ID, b.ID) }), dirs, problems
}

// names keeps only what may be a job's: a scratch directory can hold millions of other files.
func (f folder) names() (files, dirs []string, err error) {
	dir, err := f.open(".")
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	for {
		batch, err := dir.ReadDir(1024)
		for _, entry := range batch {
			switch name := entry.Name(); {
			case entry.IsDir() && !strings.HasPrefix(name, "."):
				dirs = append(dirs, name)
			case strings.HasPrefix(name, prefix):
				files = append(files, name)
			}
		}
		if errors.Is(err, io.EOF) {
			return files, dirs, nil
		}
		if err != nil {
			return files, dirs, err
		}
	}
}

func isLog(name string) bool { return strings.HasSuffix(logfile.Plain(name), ".log") }
