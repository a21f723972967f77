package summary

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/jobmon/jobmon/internal/jobfile"
	"github.com/jobmon/jobmon/internal/record"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// Replay folds the log name, or its .zst or .gz. Lines that cannot be read are
// counted in the summary. With an error, the Fold has what came before it.
func Replay(fsys fs.FS, name string) (*Fold, error) {
	r := &replay{entry: schema.NodeFiles{Log: name}}
	r.advance(fsys, func(*schema.Sample) bool { return true })
	return &r.fold, r.err
}

// replay reads a log in stages, and holds no file open between them.
type replay struct {
	entry     schema.NodeFiles
	fold      Fold
	position  ndjson.Position
	done      bool
	err       error
	firstSkip error
}

// advance folds records until the log ends, or until goOn refuses a sample.
func (r *replay) advance(fsys fs.FS, goOn func(*schema.Sample) bool) {
	text, found, err := jobfile.OpenLog(fsys, r.entry.Log, r.position.Offset)
	if err != nil {
		r.done, r.err = true, err
		return
	}
	defer text.Close()
	lines := ndjson.NewScanner(text, r.position)
	for !r.done {
		line, err := lines.Next()
		if err != nil {
			if r.done = true; !errors.Is(err, io.EOF) {
				r.err = jobfile.Fault(found, err)
			}
			return
		}
		r.position, r.done = lines.Position(), line.Torn
		if line.Torn && r.fold.options.Follow {
			return
		}
		decoded, err := record.Decode(line)
		if err != nil {
			r.skip(found, line, err)
			continue
		}
		decoded = r.fold.add(decoded)
		if observe := r.fold.options.Observe; observe != nil && decoded != nil {
			observe(r.entry, decoded)
		}
		if sample, ok := decoded.(*schema.Sample); ok && !goOn(sample) {
			return
		}
	}
}

func (r *replay) skip(file string, line ndjson.Line, cause error) {
	r.fold.skipped++
	if number := r.position.Line; r.firstSkip == nil {
		if line.Torn {
			number++
		}
		r.firstSkip = fmt.Errorf("%s:%d: %w", file, number, cause)
	}
}

// trouble returns what a reader of the summary should be told, if anything.
func (r *replay) trouble() []error {
	var all []error
	if r.err != nil && !errors.Is(r.err, fs.ErrNotExist) {
		all = append(all, r.err)
	}
	switch skipped := r.fold.skipped; {
	case skipped == 1:
		all = append(all, fmt.Errorf("%w; skipped it", r.firstSkip))
	case skipped > 1:
		all = append(all, fmt.Errorf("%w; skipped it and %d more", r.firstSkip, skipped-1))
	}
	return all
}
