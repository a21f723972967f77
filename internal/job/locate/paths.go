package locate

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/job/bucket"
)

// A path is of the file system, or of object storage. Package filepath would take a slash out of s3://.

func join(dir, name string) string {
	if rest, ok := strings.CutPrefix(dir, bucket.Scheme); ok {
		return bucket.Scheme + path.Join(rest, name)
	}
	return filepath.Join(dir, name)
}

func dirOf(file string) string {
	if rest, ok := strings.CutPrefix(file, bucket.Scheme); ok {
		return bucket.Scheme + path.Dir(rest)
	}
	return filepath.Dir(file)
}

func refresh(dir string) {
	if !bucket.Is(dir) {
		dircache.Refresh(dir)
	}
}

// Stat is os.Stat for either kind of path.
func Stat(path string) (fs.FileInfo, error) {
	if bucket.Is(path) {
		return bucket.FS(path).Check()
	}
	return os.Stat(path)
}

// CheckPath refuses a URL with a key in it, which later messages would repeat.
func CheckPath(path string) error {
	rest, isRemote := strings.CutPrefix(path, bucket.Scheme)
	if first, _, _ := strings.Cut(rest, "/"); isRemote && strings.Contains(first, ":") {
		return errors.New("an s3:// path is s3://BUCKET/PREFIX; a server goes in AWS_ENDPOINT_URL, and keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return nil
}

// Readers returns how many jobs in those directories are worth reading at once.
func Readers(dirs ...string) int {
	if len(dirs) > 0 && bucket.Is(dirs[0]) {
		return max(runtime.GOMAXPROCS(0), bucket.AtOnce)
	}
	return runtime.GOMAXPROCS(0)
}

// glob takes a pattern that is well formed.
func glob(pattern string) []string {
	rest, isRemote := strings.CutPrefix(pattern, bucket.Scheme)
	if !isRemote {
		found, _ := filepath.Glob(pattern)
		return found
	}
	name, below, _ := strings.Cut(rest, "/")
	found, _ := fs.Glob(bucket.FS(bucket.Scheme+name), path.Clean(below))
	for i := range found {
		found[i] = join(bucket.Scheme+name, found[i])
	}
	return found
}
