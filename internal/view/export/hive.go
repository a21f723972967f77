package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

const (
	// marker holds the table's name. Engines pass over a file that begins with "_".
	marker = "_jobsum_export"
	// partWeight is the size of a file, in samples; a job is never split.
	partWeight   = 1 << 20
	nullValue    = "__HIVE_DEFAULT_PARTITION__"
	longestValue = 240 // a name has 255 bytes at most
)

// part is one file of a partition.
type part struct {
	dir    string
	number int
	jobs   []Job
}

// Hive replaces the directory path, whole or not at all, with the table as
// project=P/month=M/part-N.parquet. It returns the number of rows.
func (e *Exporter) Hive(ctx context.Context, path string, jobs []Job) (rows int, err error) {
	target := resolved(path)
	if err := e.mayReplace(path, target); err != nil {
		return 0, err
	}
	draft := draftOf(target)
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return 0, logfile.FileError(path, err)
	}
	defer func() { _ = os.RemoveAll(draft) }() // in the end it holds the earlier export
	if rows, err = e.writeParts(ctx, draft, partsOf(e.begin(jobs), e.Table)); err == nil {
		err = os.WriteFile(filepath.Join(draft, marker), []byte(e.Table+"\n"), 0o666)
	}
	if err != nil {
		return 0, logfile.FileError(path, err)
	}
	if err := e.mayReplace(path, target); err != nil {
		return 0, err
	}
	if err := exchange(draft, target); err != nil {
		return 0, logfile.FileError(path, err)
	}
	return rows, nil
}

func (e *Exporter) writeParts(ctx context.Context, top string, parts []part) (rows int, err error) {
	type result struct {
		rows int
		err  error
	}
	columns, few := e.Table.columns("project"), len(parts) < runtime.GOMAXPROCS(0)
	write := func(p part) (r result) {
		path := filepath.Join(top, p.dir, fmt.Sprintf("part-%d.parquet", p.number))
		if r.err = os.MkdirAll(filepath.Dir(path), 0o777); r.err == nil {
			r.err = create(path, newFile, func(w io.Writer) (err error) {
				r.rows, err = e.write(ctx, w, columns, p.jobs, few)
				return err
			})
		}
		return r
	}
	// Many files are written side by side, and a few one after another with all cores on each.
	results := parallel.Map(slices.Values(parts), len(parts), write)
	if few {
		results = func(yield func(result) bool) { slices.Values(parts)(func(p part) bool { return yield(write(p)) }) }
	}
	for r := range results {
		if rows += r.rows; r.err != nil {
			return 0, r.err
		}
	}
	return rows, nil
}

func partsOf(jobs []Job, table Table) (parts []part) {
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Compare(a.partition(), b.partition()) })
	var weight int64
	for i, job := range jobs {
		dir, number := job.partition(), 0
		if last := len(parts) - 1; last >= 0 && parts[last].dir == dir {
			if number = parts[last].number + 1; weight < partWeight {
				parts[last].jobs, weight = jobs[i-len(parts[last].jobs):i+1], weight+job.weight(table)
				continue
			}
		}
		parts, weight = append(parts, part{dir, number, jobs[i : i+1]}), job.weight(table)
	}
	return parts
}

func (j Job) partition() string {
	return "project=" + escape(j.identity.Project) + "/month=" + escape(j.month)
}

// escape makes a user's text one part of a path, in the way that engines undo.
func escape(value string) string {
	if value == "" || value == schema.Unknown {
		return nullValue
	}
	var out strings.Builder
	for i, r := range value {
		piece := string(r)
		isPlain := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' || r == '_' || r == '.'
		if !isPlain || i == 0 && (value == nullValue || strings.EqualFold(value, "null")) {
			piece = "%" + strings.ReplaceAll(fmt.Sprintf("% X", piece), " ", "%")
		}
		if out.Len()+len(piece) > longestValue {
			break
		}
		out.WriteString(piece)
	}
	return out.String()
}

// mayReplace is content with nothing, an empty directory, or an export of the same table and nothing else.
func (e *Exporter) mayReplace(path, target string) error {
	entries, err := os.ReadDir(target)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w; name a directory, or a file that ends in .parquet", logfile.FileError(path, err))
	}
	table, err := os.ReadFile(filepath.Join(target, marker))
	if err != nil || Table(strings.TrimSpace(string(table))) != e.Table {
		return fmt.Errorf("%s is not empty, and is no export of %s to replace; name a new directory", path, e.Table)
	}
	ours := regexp.MustCompile(`^(\.|` + marker + `|project=[^/]*(/month=[^/]*(/part-\d+\.parquet)?)?)$`)
	return fs.WalkDir(os.DirFS(target), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && !ours.MatchString(name) {
			return fmt.Errorf("%s is not part of the export that would be replaced; move it, or name a new directory", filepath.Join(path, name))
		}
		return err
	})
}

// exchange puts draft at target, and whatever was there at draft. Where the file
// system cannot do that in one step, target is absent for a moment.
func exchange(draft, target string) error {
	info, err := os.Stat(target)
	if err != nil {
		return os.Rename(draft, target)
	}
	if err := os.Chmod(draft, info.Mode()); err != nil {
		return err
	}
	if unix.Renameat2(unix.AT_FDCWD, draft, unix.AT_FDCWD, target, unix.RENAME_EXCHANGE) == nil {
		return nil
	}
	aside := draftOf(target)
	if err := os.Rename(target, aside); err != nil {
		return err
	}
	if err := os.Rename(draft, target); err != nil {
		return errors.Join(err, os.Rename(aside, target))
	}
	return os.Rename(aside, draft)
}
