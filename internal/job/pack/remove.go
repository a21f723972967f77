package pack

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/jobmon/jobmon/internal/logfile"
)

// keptSuffix ends the name of a file that could be neither removed nor put back.
const keptSuffix = ".kept"

// remove removes a file that is in the archive, unless it has changed. A logger
// could open it between a check and an unlink, so it is first renamed out of
// reach, then checked again, and put back if need be.
func (j *job) remove(name string, before func(step string)) error {
	before("remove " + name)
	if err := j.checkRemovable(name, name); err != nil {
		return err
	}
	before("hide " + name)
	hidden := draftName(name)
	if err := j.dir.Rename(name, hidden); err != nil {
		return logfile.FileError(name, causeOf(err))
	}
	before("unlink " + name)
	if err := j.checkRemovable(name, hidden); err != nil {
		return j.putBack(hidden, name, err)
	}
	if err := j.dir.Remove(hidden); err != nil {
		return logfile.FileError(name, err)
	}
	return nil
}

// checkRemovable is for the file name, which is now at path.
func (j *job) checkRemovable(name, path string) error {
	for _, entry := range slices.Concat(j.manifest.Files, j.manifest.EarlierFiles) {
		switch name {
		case entry.Log:
			// A logger that adds to a log rewrites the node's summary before it opens the log.
			if err := j.check(entry.Summary); err != nil {
				return err
			}
		case j.manifestName:
			if _, err := j.dir.Lstat(entry.Log); err == nil {
				return logfile.FileError(entry.Log, errChanged) // the job has begun again
			}
		}
	}
	return j.checkAt(name, path)
}

// putBack never replaces a file that has been made under the name since.
func (j *job) putBack(hidden, name string, cause error) error {
	if _, err := j.dir.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		if err = j.dir.Link(hidden, name); err == nil {
			_ = j.dir.Remove(hidden) // the next pack sweeps it up
			return cause
		} else if !errors.Is(err, fs.ErrExist) && j.dir.Rename(hidden, name) == nil { // the file system has no links
			return cause
		}
	}
	if j.checkAt(name, hidden) == nil {
		_ = j.dir.Remove(hidden) // the archive has all of it
		return cause
	}
	kept := name + "." + rand.Text()[:8] + keptSuffix
	if err := j.dir.Rename(hidden, kept); err != nil {
		kept = hidden
	}
	return fmt.Errorf("%w; what it held is kept as %s", cause, kept)
}
