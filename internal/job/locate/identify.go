package locate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// linesToIdentify is how far into a file a record is looked for.
const linesToIdentify = 1000

// file is what any of a job's files says of itself.
type file struct {
	Event    string `json:"event"`
	Hostname string `json:"hostname"`
	schema.Identity

	name  string
	isLog bool
}

func identify(fsys fs.FS, name string) (file, error) {
	f := file{name: name}
	if strings.HasSuffix(name, ".json") {
		err := logfile.ReadJSON(fsys, name, &f)
		if err == nil && f.JobID == "" {
			err = logfile.FileError(name, errors.New(`not a job's file: it has no "job_id"`))
		}
		return f, err
	}
	text, _, err := logfile.Open(fsys, name, 0)
	if err != nil {
		return f, err
	}
	defer text.Close()
	f.name, f.isLog = logfile.Plain(name), true
	if err := f.readFirstRecord(text); err != nil {
		return f, logfile.FileError(name, err)
	}
	return f, nil
}

func (f *file) readFirstRecord(text io.Reader) error {
	lines := ndjson.NewScanner(text, ndjson.Position{})
	notALog := errors.New(`not a job's log: no line is a JSON record with a "job_id"`)
	for n := range linesToIdentify {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF) && n == 0:
			return errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return notALog
		case err != nil:
			return err
		case line.TooLong:
			notALog = fmt.Errorf("not a job's log: line %d is longer than the limit of 1 MiB", n+1)
		case json.Unmarshal(line.Text, f) == nil && f.JobID != "":
			return nil
		}
	}
	return notALog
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
		m.MergedSummary = f.name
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
