// Package locate owns turning what a user calls a job (a file of it, a
// directory, its id, or nothing) into its directory and its manifest.
package locate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/jobfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

const manifestSuffix = ".manifest.json"

// Job is a job's files.
type Job struct {
	Dir      string
	Manifest schema.Manifest
	// Notes are for the user.
	Notes []error
}

// FS returns the job's files, by the names in its manifest.
func (j Job) FS() fs.FS { return os.DirFS(j.Dir) }

// Find returns the job that name stands for. An id, or no name, is looked for
// in the directories that the template searchDir matches.
func Find(name, searchDir, user string) (Job, error) {
	if name == "" {
		return newest(expand(searchDir, user), searchDir)
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		// It may be here only because a --dir made it, and be meant as an id.
		if !strings.ContainsAny(name, "/.") {
			if job, err := byID(name, expand(searchDir, user), searchDir); err == nil {
				return job, nil
			}
		}
		return newest([]string{name}, name)
	case err == nil:
		return fromFile(filepath.Dir(name), filepath.Base(name))
	case strings.Contains(name, "/") || strings.HasPrefix(name, "psutil_") || !errors.Is(err, fs.ErrNotExist):
		return Job{}, jobfile.Fault(name, err)
	}
	return byID(name, expand(searchDir, user), searchDir)
}

// In puts a job's directory before the file name that err begins with.
func In(dir string, err error) error {
	if dir == "." {
		return err
	}
	return fmt.Errorf("%s/%w", strings.TrimSuffix(dir, "/"), err)
}

func fromManifest(dir, name string) (Job, error) {
	m, err := manifest.Read(os.DirFS(dir), name)
	if err != nil {
		return Job{}, fmt.Errorf("%w; name one of the job's logs to do without it", In(dir, err))
	}
	return Job{Dir: dir, Manifest: m}, nil
}

// fromFile finds the job from any one of its files.
func fromFile(dir, name string) (Job, error) {
	if strings.HasSuffix(name, manifestSuffix) {
		return fromManifest(dir, name)
	}
	fsys := os.DirFS(dir)
	file, err := identify(fsys, name)
	if err != nil {
		return Job{}, In(dir, err)
	}
	if file.Event == schema.EventManifest {
		return fromManifest(dir, name)
	}
	job := Job{Dir: dir}
	job.Manifest, err = manifest.Read(fsys, manifest.Name(file.JobID))
	if err == nil && file.isListed(job.Manifest) {
		return job, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		job.Notes = append(job.Notes, fmt.Errorf("%w; going by the logs", In(dir, err)))
	}
	if job.Manifest, err = manifest.Rebuild(fsys, file.JobID, file.logs()...); errors.Is(err, fs.ErrNotExist) {
		job.Manifest, err = file.withoutLogs(dir), nil
	}
	return job, err
}

// byID also takes a PBS id without its server.
func byID(id string, dirs []string, searched string) (Job, error) {
	exact := manifest.Name(id)
	stem := strings.TrimSuffix(exact, manifestSuffix)
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, exact)); !errors.Is(err, fs.ErrNotExist) {
			return fromManifest(dir, exact)
		}
	}
	files, err := list(dirs)
	if err != nil {
		return Job{}, err
	}
	longer := slices.DeleteFunc(slices.Clone(files), func(f entry) bool { return !f.isManifest() || !strings.HasPrefix(f.name, stem+".") })
	if len(longer) > 1 {
		return Job{}, fmt.Errorf("job %s could be %s or %s; give the whole id", id, longer[0].path(), longer[1].path())
	}
	if len(longer) == 1 {
		return fromManifest(longer[0].dir, longer[0].name)
	}
	for _, f := range files {
		if !strings.HasPrefix(f.name, stem+"_") && !strings.HasPrefix(f.name, stem+".") {
			continue
		}
		found, err := identify(os.DirFS(f.dir), f.name)
		if number, _, _ := strings.Cut(found.JobID, "."); err == nil && (found.JobID == id || number == id) {
			return fromFile(f.dir, f.name)
		}
	}
	return Job{}, fmt.Errorf("no file or job %q in %s; give its directory with --dir", id, describe(searched))
}

func describe(dir string) string {
	if dir == "." {
		return "the working directory"
	}
	return dir
}
