// Package locate finds a job's directory and manifest from what a user calls it:
// one of its files, a directory, its id, or nothing. It also finds every job of
// an array, or below a directory.
package locate

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

const (
	prefix            = "psutil_"
	manifestSuffix    = ".manifest.json"
	summarySuffix     = ".summary.json"
	nodeSummarySuffix = ".log" + summarySuffix
)

// Job is a job's files.
type Job struct {
	Dir      string
	Manifest schema.Manifest
	// Notes are for the user.
	Notes []error
	// Part is nil unless the files hold other jobs too.
	Part *Part
	// Entry is nil unless the job is one of an array's that [Lookup] found.
	Entry *Entry

	files fs.FS // nil unless this package made the Job
}

// FS returns the job's files, by the names in its manifest, packed or not.
func (j Job) FS() fs.FS {
	if j.files == nil {
		return archive.Over(Folder{path: j.Dir}, archive.Name(j.Manifest.JobID))
	}
	return j.files
}

// Path returns a file that stands for the job, as [Find] takes it.
func (j Job) Path() string {
	if j.Part != nil {
		return j.Part.whole.Path() + partMark + strconv.Itoa(j.Part.Number)
	}
	names := []string{manifest.Name(j.Manifest.JobID), archive.Name(j.Manifest.JobID)}
	for _, entry := range j.Manifest.Files {
		names = append(names, entry.Log, entry.Log+".zst", entry.Log+".gz", entry.Summary)
	}
	for _, name := range names {
		if _, err := At(j.Dir).Stat(name); err == nil {
			return join(j.Dir, name)
		}
	}
	return join(j.Dir, j.Manifest.MergedSummary)
}

// created is zero if the manifest does not say.
func (j Job) created() time.Time {
	t, _ := time.Parse(schema.TimeLayout, j.Manifest.Created)
	return t
}

// Through returns the job, to be read through files.
func (j Job) Through(files fs.FS) Job {
	j.files = files
	return j
}

// In puts a job's directory before the file name that err begins with.
func In(dir string, err error) error {
	if dir == "." {
		return err
	}
	return fmt.Errorf("%s/%w", strings.TrimSuffix(dir, "/"), err)
}

func fromManifest(in Folder, name string) (Job, error) {
	files := archive.Over(in, strings.TrimSuffix(name, manifestSuffix)+archive.Suffix)
	m, err := manifest.Read(files, name)
	if err != nil {
		return Job{}, fmt.Errorf("%w; name one of the job's logs to do without it", In(in.path, err))
	}
	return Job{Dir: in.path, Manifest: m, files: files}, nil
}

// fromFile finds the job from any one of its files. fsys is in, or a shorter listing of it.
func fromFile(in Folder, fsys fs.FS, name string) (Job, error) {
	if strings.HasSuffix(name, manifestSuffix) {
		return fromManifest(in, name)
	}
	if strings.HasSuffix(name, archive.Suffix) {
		return fromArchive(in, name)
	}
	dir := in.path
	file, err := identify(fsys, name)
	if err != nil {
		return Job{}, In(dir, err)
	}
	if file.Event == schema.EventManifest {
		return fromManifest(in, name)
	}
	job := Job{Dir: dir, files: archive.Over(in, archive.Name(file.JobID))}
	job.Manifest, err = manifest.Read(job.files, manifest.Name(file.JobID))
	if err == nil && file.isListed(job.Manifest) {
		return job, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		job.Notes = append(job.Notes, fmt.Errorf("%w; going by the logs", In(dir, err)))
	}
	if job.Manifest, err = manifest.Rebuild(archive.Over(fsys, archive.Name(file.JobID)), file.JobID, file.logs()...); errors.Is(err, fs.ErrNotExist) {
		job.Manifest, err = file.withoutLogs(fsys), nil
	}
	return job, err
}

// isAbsent is also true below a file, which a template's glob may have matched.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func describe(dir string) string {
	if dir == "." {
		return "the working directory"
	}
	return dir
}
