package synth

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

const loggerVersion = "synth"

// Make is Write for a test, which it fails on an error.
func (j Job) Make(t testing.TB, dir string) (manifestPath string) {
	t.Helper()
	manifestPath, err := j.Write(dir)
	if err != nil {
		t.Fatal(err)
	}
	return manifestPath
}

// Write writes the job's files in dir, which it makes if need be.
func (j Job) Write(dir string) (manifestPath string, err error) {
	j = j.withDefaults()
	m := j.Manifest()
	manifestPath = filepath.Join(dir, manifest.Name(j.JobID))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	if err := atomicfile.WriteJSON(manifestPath, m); err != nil {
		return "", err
	}
	errs := make([]error, j.Nodes)
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		wg.Go(func() {
			for rank := first; rank < j.Nodes; rank += workers {
				errs[rank] = j.writeNode(dir, rank, m.Files[rank])
			}
		})
	}
	wg.Wait()
	if _, killed := j.Killed[0]; j.Summaries && !j.Running && !killed {
		merged, problems := summary.FromSummaries(os.DirFS(dir), m)
		errs = append(append(errs, problems...), atomicfile.WriteJSON(filepath.Join(dir, m.MergedSummary), merged))
	}
	return manifestPath, errors.Join(errs...)
}

// Manifest returns the job's manifest.
func (j Job) Manifest() schema.Manifest {
	j = j.withDefaults()
	m := manifest.New(j.Identity)
	m.Lineage, m.Created, m.LoggerVersion = j.Lineage, j.Start.Format(schema.TimeLayout), loggerVersion
	m.Booking, m.NodesExpected = j.booking(), j.Nodes
	for rank := range j.Nodes {
		entry := manifest.Entry(j.JobID, j.Host(rank))
		entry.NodeRank, entry.BookedCPUs = rank, new(j.CPUs)
		m.Files = append(m.Files, entry)
	}
	return m
}

func (j Job) writeNode(dir string, rank int, entry schema.NodeFiles) error {
	if slices.Contains(j.Missing, rank) || j.Late[rank] >= j.Duration {
		return nil
	}
	// Not truncated first, so that a reader of a running job sees the log only grow.
	file, err := os.OpenFile(filepath.Join(dir, entry.Log), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<18)
	lines := json.NewEncoder(out)
	var fold summary.Fold
	for record := range j.Records(rank) {
		if err = lines.Encode(record); err != nil {
			break
		}
		if j.Summaries {
			fold.Add(record)
		}
	}
	err = errors.Join(err, out.Flush())
	size, seekErr := file.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, seekErr, file.Truncate(size), file.Close()); err != nil {
		return err
	}
	if folded, ok := fold.Summary(); ok {
		return atomicfile.WriteJSON(filepath.Join(dir, entry.Summary), folded)
	}
	return nil
}
