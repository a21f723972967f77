package locate

import (
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
)

// A Listing is what one folder holds, in order of name.
type Listing struct {
	Jobs []*Entry
	// Dirs leaves out links, and hidden directories, where snapshots live.
	Dirs     []string
	Problems []error

	err     error  // of the folder itself
	version uint64 // of all its names
}

// name is a file that may be a job's. Its version changes when another file takes its place.
type name struct {
	text    string
	version uint64
}

// List lists the folder. An earlier listing saves it opening a log to see whose it is, and if
// no job's files have changed, its Jobs are returned again.
func (f Folder) List(earlier Listing) (found Listing) {
	names, dirs, err := f.names()
	slices.Sort(dirs)
	if found.Dirs = dirs; err != nil {
		found.err = logfile.FileError(f.path, err)
		found.Problems = []error{found.err}
	}
	for i := range names {
		file := &names[i]
		if strings.HasSuffix(file.text, nodeSummarySuffix) { // which a running job replaces all the time
			file.version = 0
		}
		found.version += (uint64(crc32.ChecksumIEEE([]byte(file.text))) + 1) * (2*file.version + 1)
	}
	if found.version == earlier.version && err == nil && earlier.Problems == nil {
		found.Jobs = earlier.Jobs
		return found
	}
	byID := map[string]*Entry{}
	job := func(id string, file name) *Entry {
		e := byID[id]
		if e == nil {
			e = &Entry{Dir: f.path, ID: id, folder: f}
			byID[id] = e
		}
		e.version += file.version
		return e
	}
	nodeFiles := names[:0]
	for _, file := range names {
		rest := strings.TrimPrefix(file.text, prefix)
		if isLog(rest) || strings.HasSuffix(rest, nodeSummarySuffix) {
			nodeFiles = append(nodeFiles, file)
		} else if id, ok := strings.CutSuffix(rest, manifestSuffix); ok {
			job(id, file).Manifest = file.text
		} else if id, ok := strings.CutSuffix(rest, summarySuffix); ok {
			job(id, file).Merged = file.text
		} else if id, ok := strings.CutSuffix(rest, archive.Suffix); ok {
			job(id, file).Archive = file.text
		}
	}
	slices.SortFunc(nodeFiles, func(a, b name) int { return strings.Compare(a.text, b.text) })
	for _, file := range nodeFiles {
		// An id may hold "_", and so may a host. Where the name leaves doubt, the file tells.
		id := file.text[len(prefix):max(strings.LastIndex(file.text, "_"), len(prefix))]
		if byID[id] == nil {
			if id, err = f.ownerOf(file.text, earlier.Jobs); err != nil {
				found.Problems = append(found.Problems, In(f.path, err))
				continue
			}
		}
		e := job(id, file)
		e.NodeFiles = append(e.NodeFiles, file.text)
	}
	found.Jobs = slices.SortedFunc(maps.Values(byID), func(a, b *Entry) int { return strings.Compare(a.ID, b.ID) })
	return found
}

// ownerOf returns the ID of the job that a node's file belongs to.
func (f Folder) ownerOf(file string, earlier []*Entry) (string, error) {
	for end := len(prefix); end < len(file); end++ {
		if file[end] != '_' {
			continue
		}
		if e := entryWithID(earlier, file[len(prefix):end]); e != nil && slices.Contains(e.NodeFiles, file) {
			return e.ID, nil
		}
	}
	head, err := identify(f, file)
	return manifest.Safe(head.JobID), err
}
