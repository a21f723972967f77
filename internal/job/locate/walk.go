package locate

import (
	"cmp"
	"io/fs"
	"iter"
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

	version uint64 // the sum of its files' versions
	folder  Folder
	part    *Job // nil unless [Entry.Parts] made it
}

// Path returns a file that stands for the job, as [Find] takes it.
func (e Entry) Path() string {
	if e.part != nil {
		return e.part.Path()
	}
	return join(e.Dir, e.mainFile())
}

// Same reports whether two listings found the same files. Logs may have grown.
func (e Entry) Same(other *Entry) bool {
	return e.version == other.version && e.Manifest == other.Manifest && e.Merged == other.Merged && e.Archive == other.Archive &&
		slices.Equal(e.NodeFiles, other.NodeFiles)
}

// Logs returns those of NodeFiles that are logs.
func (e Entry) Logs() []string {
	return slices.DeleteFunc(slices.Clone(e.NodeFiles), func(name string) bool { return !isLog(name) })
}

// IsLoose reports whether the job has files that an archive would hold.
func (e Entry) IsLoose() bool { return e.Manifest != "" || len(e.NodeFiles) > 0 }

func (e Entry) hasManifest() bool { return e.Manifest != "" || e.Archive != "" }

func (e Entry) mainFile() string {
	if e.hasManifest() {
		return cmp.Or(e.Manifest, e.Archive)
	}
	return cmp.Or(cmp.Or(e.Logs()...), cmp.Or(e.NodeFiles...), e.Merged)
}

// FS returns the files in Dir as they are, without looking into an archive.
func (e Entry) FS() fs.FS { return e.folder }

// Open reads the job's manifest, or rebuilds it.
func (e Entry) Open() (Job, error) {
	if e.part != nil {
		return *e.part, nil
	}
	if e.Manifest != "" && e.Archive == "" { // which saves looking for an archive
		if m, err := manifest.Read(e.folder, e.Manifest); err == nil {
			return Job{Dir: e.Dir, Manifest: m, files: archive.Over(e.folder, prefix+e.ID+archive.Suffix)}, nil
		}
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
func Walk(dir string) iter.Seq2[Entry, error] { return Folder{path: dir}.walk }

func (f Folder) walk(yield func(Entry, error) bool) {
	for pending := []Folder{f}; len(pending) > 0; {
		next := pending[len(pending)-1]
		found := next.List(Listing{})
		for _, err := range found.Problems {
			if !yield(Entry{}, err) {
				return
			}
		}
		for _, job := range found.Jobs {
			if !yield(*job, nil) {
				return
			}
		}
		pending = pending[:len(pending)-1]
		for _, name := range slices.Backward(found.Dirs) {
			pending = append(pending, next.Child(name))
		}
	}
}

func isLog(name string) bool { return strings.HasSuffix(logfile.Plain(name), ".log") }
