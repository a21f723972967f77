package jobid

import (
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/logfile"
)

// A job's file names follow from its id, so a second job with that id needs
// another directory. These are below the one that the job was given.
const dirPrefix = "job_"

// AsideDir names where the files of a job that is over are moved to, when another gets its id.
func AsideDir(id string, began time.Time) string {
	return dirPrefix + logfile.SafeName(id) + "_" + began.UTC().Format("20060102T150405Z")
}

// SpareDir names where a job writes if the files of another with its id cannot
// be moved. The given directory is the first choice, so n counts from 2.
func SpareDir(id string, n int) string {
	return dirPrefix + logfile.SafeName(id) + "." + strconv.Itoa(n)
}

// IsSpareDir reports whether [SpareDir] could have made name.
func IsSpareDir(name string) bool {
	number := strings.TrimPrefix(filepath.Ext(name), ".")
	return strings.HasPrefix(name, dirPrefix) && number != "" && strings.Trim(number, "0123456789") == ""
}

// SpareDirs returns the names of those that exist in dir.
func SpareDirs(dir, id string, stat func(string) (fs.FileInfo, error)) (names []string) {
	for n := 2; ; n++ {
		if info, err := stat(dir + "/" + SpareDir(id, n)); err != nil || !info.IsDir() {
			return names
		}
		names = append(names, SpareDir(id, n))
	}
}
