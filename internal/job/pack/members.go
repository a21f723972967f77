package pack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/job/archive"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// chooseMerged keeps the merged summary that is there, unless the logs know more.
func (j *job) chooseMerged(fromLogs *schema.Merged) (err error) {
	name := j.manifest.MergedSummary
	saved, err := summary.ReadMerged(j.originals, name)
	isAsGood := saved.SamplesTotal > fromLogs.SamplesTotal ||
		saved.SamplesTotal == fromLogs.SamplesTotal && len(saved.NodesPartial) <= len(fromLogs.NodesPartial)
	if j.mergedIsNew = err != nil || !isAsGood; j.mergedIsNew {
		j.merged, err = encode(fromLogs)
	} else {
		j.merged, err = j.readLoose(name)
	}
	return err
}

func (j *job) saveMerged() error {
	draft, err := j.writeDraft(j.manifest.MergedSummary, func(w io.Writer) error {
		_, err := w.Write(j.merged)
		return err
	})
	if err != nil {
		return err
	}
	defer func() { _ = j.dir.Remove(draft) }() // it is gone if all went well
	return j.publish(draft, j.manifest.MergedSummary)
}

// fill writes all that the job has, loose or packed before.
func (j *job) fill(w *archive.Writer, files fs.FS) error {
	members, err := j.files.Members()
	if err != nil {
		return err
	}
	current, err := fs.ReadFile(j.files, j.manifestName)
	if m, invalid := manifest.Read(j.files, j.manifestName); err != nil || invalid != nil || m.JobID != j.manifest.JobID {
		if current, err = encode(j.manifest); err != nil {
			return err
		}
	}
	made := map[string][]byte{j.manifestName: current, j.manifest.MergedSummary: j.merged}
	documents, logs := slices.Concat([]string{j.manifestName, j.manifest.MergedSummary}, j.summaries), []string{}
	for _, name := range j.logs {
		logs = append(logs, logfile.Plain(name))
	}
	taken := map[string]bool{}
	for _, member := range members {
		if log, isLog := archive.LogName(member); isLog {
			logs = append(logs, log)
		} else {
			documents = append(documents, member)
		}
		taken[member] = true
	}
	for _, name := range sortedSet(documents) {
		if err := j.addDocument(w, name, made[name], taken); err != nil {
			return err
		}
	}
	for _, name := range sortedSet(logs) {
		if err := j.addLog(w, files, name); err != nil {
			return err
		}
	}
	return w.Close()
}

// addDocument puts the latest version under the name, and any that differ from it under earlier/N/.
func (j *job) addDocument(w *archive.Writer, name string, made []byte, taken map[string]bool) error {
	packed, err := j.files.Document(name)
	if err != nil {
		return err
	}
	loose, err := j.readLoose(name)
	if err != nil {
		return err
	}
	versions := slices.CompactFunc(slices.DeleteFunc([][]byte{packed, loose, made}, func(text []byte) bool { return text == nil }), bytes.Equal)
	for i, text := range versions {
		member := j.member(name)
		for n := 1; i < len(versions)-1 && (n == 1 || taken[member.Name]); n++ {
			member.Name = fmt.Sprintf("earlier/%d/%s", n, name)
		}
		taken[member.Name] = true
		if err := w.Add(member, bytes.NewReader(text)); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) addLog(w *archive.Writer, files fs.FS, name string) error {
	text, found, err := logfile.Open(files, name, 0)
	if err != nil {
		return err
	}
	defer text.Close()
	member := j.member(found)
	member.Name, member.IsLog = name, true
	return w.Add(member, namedReader{text, found})
}

// namedReader tells a fault in reading a log from one in writing the archive.
type namedReader struct {
	io.Reader
	name string
}

func (r namedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &fs.PathError{Op: "read", Path: r.name, Err: err}
	}
	return n, err
}

func (j *job) member(name string) archive.Member {
	member := archive.Member{Name: name, Mode: j.mode, Time: j.last}
	if info, err := j.files.Stat(name); err == nil {
		member.Time = info.ModTime()
	}
	return member
}

// readLoose returns nil for a file that is absent.
func (j *job) readLoose(name string) ([]byte, error) {
	if j.seen[name] == nil {
		return nil, nil
	}
	if j.seen[name].Size() > archive.LargestDocument {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("larger than the limit of 64 MiB")}
	}
	return fs.ReadFile(j.originals, name)
}

func encode(document any) ([]byte, error) {
	var text bytes.Buffer
	err := atomicfile.Encode(&text, document)
	return text.Bytes(), err
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
