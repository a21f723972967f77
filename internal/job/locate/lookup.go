package locate

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/job/bucket"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
)

// Named is what a user's name stands for: one job, or an array's tasks by index.
type Named struct {
	Jobs    []Job
	IsArray bool
	// Listed has every job in the directory of an array's first task.
	Listed []*Entry

	name string
}

// Find is [Lookup] for those who take one job.
func Find(name, searchDir, user string) (Job, error) {
	named, err := Lookup(name, searchDir, user, nil)
	if err != nil {
		return Job{}, err
	}
	return named.One()
}

// Lookup returns what name stands for. No name is the newest job in the
// directories that the template searchDir matches. An id is looked for in
// those, and if it is not there, below them, as far as [Walk] goes.
// Of files that hold several jobs it takes the newest, or the Nth for NAME@N.
// peek may be nil.
func Lookup(name, searchDir, user string, peek Peek) (Named, error) {
	name, number := cutPart(name)
	if top := Top(searchDir, user); bucket.Is(top) && !strings.Contains(name, "/") { // a search would pass over the reason
		if _, err := Stat(top); err != nil && !isAbsent(err) {
			return Named{}, logfile.FileError(top, err)
		}
	}
	named, err := lookupFiles(name, searchDir, user, peek)
	switch {
	case err != nil || named.IsArray:
		return named, err
	case number > 0:
		return only(named.Jobs[0].numbered(number))
	}
	return only(named.Jobs[0].Newest(), nil)
}

func lookupFiles(name, searchDir, user string, peek Peek) (Named, error) {
	if name == "" {
		return only(newest(Dirs(searchDir, user), searchDir))
	}
	refresh(dirOf(join(name, ".")))
	info, err := Stat(name)
	s := search{map[string]Listing{}, peek}
	switch {
	case err == nil && info.IsDir():
		// It may be here only because {jobid} or {arrayid} made it, and be meant as an id.
		if !strings.Contains(name, "/") && strings.Trim(name, ".") != "" {
			if named, err := s.byID(name, append(Dirs(searchDir, user), name)); err == nil && named.Jobs != nil {
				return named, nil
			}
		}
		return only(newest([]string{name}, name))
	case err == nil:
		return only(entry{dir: dirOf(name), name: filepath.Base(name)}.job())
	case strings.Contains(name, "/") || strings.HasPrefix(name, prefix) || !errors.Is(err, fs.ErrNotExist):
		if isAbsent(err) {
			if job, found := nowPacked(name); found {
				return only(job, nil)
			}
		}
		return Named{}, logfile.FileError(name, err)
	}
	dirs := Dirs(searchDir, user)
	named, err := s.byID(name, dirs)
	if err == nil && named.Jobs == nil {
		named, err = s.byID(name, s.below(dirs))
	}
	if err == nil && named.Jobs == nil {
		err = fmt.Errorf("no file or job %q in %s or below it; give its directory with --dir", name, describe(searchDir))
	}
	return named, err
}

// One returns the only job, with a note if the name also stands for an array. Slurm gives an array the id of one of its tasks.
func (n Named) One() (Job, error) {
	if len(n.Jobs) == 1 {
		return n.Jobs[0], nil
	}
	for _, task := range n.Jobs {
		if task.Manifest.JobID == n.name {
			task.Notes = append(task.Notes, fmt.Errorf("%s is also an array of %d tasks; this is only the one with that id", n.name, len(n.Jobs)))
			return task, nil
		}
	}
	return Job{}, fmt.Errorf("%s is an array, and this takes one task; name one, such as %s", n.name, human.ShellWord(n.Jobs[0].Manifest.JobID))
}

func only(job Job, err error) (Named, error) { return Named{Jobs: []Job{job}}, err }

// byID also takes a PBS id without its server, and a task as Slurm writes it. It may find no job.
func (s search) byID(id string, dirs []string) (Named, error) {
	// Most ids are a plain job's, which one manifest settles.
	exact, damaged := s.byExactID(id, dirs)
	if exact != nil && !IsArray(id, exact[0].Manifest.ArrayJobID) {
		return sameJob(id, exact, nil)
	}
	if tasks, err := s.tasksOf(id, dirs); err != nil {
		return Named{}, err
	} else if tasks != nil {
		return Named{Jobs: tasks, IsArray: true, Listed: s.list(tasks[0].Dir).Jobs, name: id}, nil
	} else if damaged != nil {
		return Named{}, damaged
	}
	jobs, err := s.byFileNames(id, dirs)
	if jobs == nil && err == nil {
		jobs, err = s.byTask(id, dirs)
	}
	return sameJob(id, jobs, err)
}

// sameJob takes the first of jobs, if the others are copies of it.
func sameJob(id string, jobs []Job, err error) (Named, error) {
	if err != nil || jobs == nil {
		return Named{}, err
	}
	for _, other := range jobs {
		if isSpare := dirOf(other.Dir) == jobs[0].Dir && jobid.IsSpareDir(filepath.Base(other.Dir)); other.key() != jobs[0].key() && !isSpare {
			return Named{}, ambiguous(id, jobs[0], other)
		}
	}
	return only(withSpares(jobs[0]), nil)
}

// key is the same for copies of a job, and differs where its id was used again.
func (j Job) key() [2]string { return [2]string{j.Manifest.JobID, j.Manifest.Created} }

func ambiguous(id string, a, b Job) error {
	return fmt.Errorf("%s could be %s or %s; give the whole id, or its directory with --dir", id, a.Path(), b.Path())
}

// byExactID finds a job by the names that its id gives, without listing a directory.
func (s search) byExactID(id string, dirs []string) ([]Job, error) {
	var files []entry
	for _, dir := range dirs {
		if found, listed := s.listed[dir]; listed && found.err == nil && entryWithID(found.Jobs, manifest.Safe(id)) == nil {
			continue
		}
		refresh(dir)
		for _, name := range []string{manifest.Name(id), archive.Name(id)} {
			if _, err := (Folder{path: dir}).Stat(name); !isAbsent(err) {
				files = append(files, entry{dir: dir, name: name})
				break
			}
		}
	}
	return openAll(files)
}

// withSpares returns the newest of a job and those that found its id taken, and wrote in a spare directory.
func withSpares(job Job) Job {
	var dirs []string
	for _, spare := range jobid.SpareDirs(job.Dir, job.Manifest.JobID, Stat) {
		dirs = append(dirs, join(job.Dir, spare))
	}
	others, _ := search{}.byExactID(job.Manifest.JobID, dirs) // another user's may be closed to us
	all := append([]Job{job}, others...)
	slices.SortStableFunc(all, func(a, b Job) int { return a.created().Compare(b.created()) })
	newest := all[len(all)-1]
	for _, older := range all[:len(all)-1] {
		newest.Notes = append(newest.Notes, fmt.Errorf("this is the newest job with the id %s; another is %s", job.Manifest.JobID, human.ShellWord(older.Path())))
	}
	return newest
}

// byFileNames finds a job whose id has a server after it, or that has no manifest.
func (s search) byFileNames(id string, dirs []string) ([]Job, error) {
	if len(dirs) == 1 && s.list(dirs[0]).err != nil {
		return nil, s.list(dirs[0]).err
	}
	stem := manifest.Safe(id)
	var indexes, others []entry
	for _, e := range s.jobsIn(dirs) {
		switch file := (entry{dir: e.Dir, name: e.mainFile()}); {
		case e.ID != stem && !strings.HasPrefix(e.ID, stem+"."):
		case e.hasManifest():
			indexes = append(indexes, file)
		default:
			found, err := identify(e.folder, file.name)
			if number, _, _ := strings.Cut(found.JobID, "."); err == nil && (found.JobID == id || number == id) {
				others = append(others, file)
			}
		}
	}
	if indexes != nil {
		return openAll(indexes)
	}
	return openAll(others)
}

// openAll fails only if none of the files can be read: a template may match a directory that is closed to us.
func openAll(files []entry) (jobs []Job, first error) {
	for _, f := range files {
		if job, err := f.job(); err == nil {
			jobs = append(jobs, job)
		} else if first == nil {
			first = err
		}
	}
	if jobs != nil {
		return jobs, nil
	}
	return nil, first
}
