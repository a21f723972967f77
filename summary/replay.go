package summary

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/jobmon/jobmon/internal/logfile"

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
	screen    logfile.Screen
	cores     int // for this log alone
	position  ndjson.Position
	done      bool
	err       error
	firstSkip error
}

// advance folds records until the log ends, or until goOn refuses a sample.
func (r *replay) advance(fsys fs.FS, goOn func(*schema.Sample) bool) {
	text, found, err := logfile.Open(fsys, r.entry.Log, r.position.Offset)
	if err != nil {
		r.done, r.err = true, err
		return
	}
	defer text.Close()
	r.screen.TrustElapsed = true // the fold's clock goes by that
	for e, err := range logfile.Read(text, r.position, r.cores) {
		if err != nil {
			r.err = logfile.FileError(found, err)
		}
		if err != nil || e.Torn && r.fold.options.Follow {
			break
		}
		if e.Record != nil && r.screen.IsForeign(&e, found) {
			e.Record = nil
		}
		if e.Record != nil && !r.feed(r.screen.Release(e.Record, found), goOn) {
			return // before this line, which is read again
		}
		r.position = e.After
		if e.Fault != nil {
			r.skip(found, e)
		} else if e.Record != nil && !r.screen.Holds(&e) && !r.feed(e.Record, goOn) {
			r.done = e.Torn // the position is before a torn line
			return
		}
	}
	r.done = true
	r.feed(r.screen.Release(nil, found), goOn)
}

func (r *replay) feed(decoded any, goOn func(*schema.Sample) bool) bool {
	if decoded == nil {
		return true
	}
	decoded = r.fold.add(decoded)
	if observe := r.fold.options.Observe; observe != nil {
		observe(r.entry, decoded)
	}
	sample, ok := decoded.(*schema.Sample)
	return !ok || goOn(sample)
}

func (r *replay) skip(file string, e logfile.Entry) {
	if r.fold.skipped++; r.firstSkip == nil {
		r.firstSkip = fmt.Errorf("%s:%d: %w", file, e.Number, e.Fault)
	}
}

// trouble returns what a reader of the summary should be told, if anything.
func (r *replay) trouble() []error {
	all := r.screen.Trouble()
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
