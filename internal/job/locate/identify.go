package locate

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// file is what any of a job's files says of itself.
type file struct {
	logfile.Head
	schema.Lineage // of a document

	name  string
	isLog bool
}

func identify(fsys fs.FS, name string) (file, error) {
	if strings.HasSuffix(name, ".json") {
		f := file{name: name}
		err := logfile.ReadJSON(fsys, name, &f)
		if err == nil && f.JobID == "" {
			err = logfile.FileError(name, errors.New(`not a job's file: it has no "job_id"`))
		}
		return f, err
	}
	head, err := logfile.ReadHead(fsys, name)
	return file{Head: head, name: logfile.Plain(name), isLog: true}, err
}

func (f *file) logs() []string {
	if f.isLog {
		return []string{f.name}
	}
	return nil
}

func (f *file) isListed(m schema.Manifest) bool {
	return !f.isLog || slices.ContainsFunc(slices.Concat(m.Files, m.EarlierFiles), func(e schema.NodeFiles) bool { return e.Log == f.name })
}

// withoutLogs returns the manifest of a job that has no log to rebuild one from.
func (f *file) withoutLogs(fsys fs.FS) schema.Manifest {
	m := manifest.New(f.Identity)
	if f.Event == schema.EventMerged {
		m.MergedSummary, m.Lineage = f.name, f.Lineage
		return m
	}
	add := func(node file) {
		entry := manifest.Entry(f.JobID, cmp.Or(node.Hostname, schema.Unknown))
		if node.isLog {
			entry.Log = node.name
		} else {
			entry.Summary = node.name
		}
		m.Files, m.NodesExpected = append(m.Files, entry), len(m.Files)+1
	}
	add(*f)
	beside, _ := fs.ReadDir(fsys, ".") // then this file stands alone
	stem := prefix + manifest.Safe(f.JobID) + "_"
	for _, other := range beside {
		if strings.HasPrefix(other.Name(), stem) && strings.HasSuffix(other.Name(), nodeSummarySuffix) {
			if node, err := identify(fsys, other.Name()); err == nil && node.JobID == f.JobID && node.Hostname != f.Hostname {
				add(node)
			}
		}
	}
	return m
}
