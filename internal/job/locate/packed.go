package locate

import (
	"io/fs"
	"path/filepath"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/manifest"
)

func fromArchive(in Folder, name string) (Job, error) {
	files := archive.Over(in, name)
	manifestName, err := files.Manifest()
	if err != nil {
		return Job{}, In(in.path, err)
	}
	m, err := manifest.Read(files, manifestName)
	if err != nil {
		return Job{}, In(in.path, err)
	}
	return Job{Dir: in.path, Manifest: m, files: files}, nil
}

// nowPacked finds a job by a file that has gone into its archive, so that a
// path in a script or an old message goes on working.
func nowPacked(path string) (job Job, found bool) {
	in, name := Folder{path: dirOf(path)}, filepath.Base(path)
	for end := len(name) - 1; end > len(prefix); end-- {
		if name[end] != '.' && name[end] != '_' {
			continue
		}
		if job, err := fromArchive(in, name[:end]+archive.Suffix); err == nil {
			if _, err := fs.Stat(job.FS(), name); err == nil {
				return job, true
			}
		}
	}
	return Job{}, false
}
