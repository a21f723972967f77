package logfile

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// problems is the first case of each thing that was wrong with a log.
type problems struct {
	found       string // the file's name
	lineUnknown bool   // lines have been passed over

	err                            error // that ended the last Read
	otherJob, wrongTime, clockStep error
	firstSkipped                   error
	skipped                        uint64
	cutShort                       error // of the last line
}

func (p *problems) place(e entry) string {
	if p.lineUnknown {
		return fmt.Sprintf("%s, before byte %d", p.found, e.after.Offset)
	}
	return fmt.Sprintf("%s:%d", p.found, e.number)
}

func (p *problems) skip(e entry) {
	switch {
	case e.line.Torn:
		p.cutShort = fmt.Errorf("%s: %w", p.place(e), e.err)
	case p.skipped == 0:
		p.skipped, p.firstSkipped = 1, fmt.Errorf("%s: %w", p.place(e), e.err)
	default:
		p.skipped++
	}
}

// Err returns the error that ended the last Read. It matches [fs.ErrNotExist] if there is no log.
func (c *Cursor) Err() error { return c.err }

// Skipped returns the number of lines that could not be decoded.
func (c *Cursor) Skipped() uint64 {
	if c.cutShort != nil && !c.Growing {
		return c.skipped + 1
	}
	return c.skipped
}

// ClockStep names the first line that shows a step of the clock, for a view that has no warnings of its own.
func (c *Cursor) ClockStep() error { return c.clockStep }

// Problems returns what the user should be told of the log so far. Each error begins with the file's name.
func (c *Cursor) Problems() []error {
	all := c.FirstProblems()
	first, skipped := c.firstSkipped, c.Skipped()
	if first == nil {
		first = c.cutShort
	}
	switch {
	case skipped == 1:
		all = append(all, fmt.Errorf("%w; skipped it", first))
	case skipped > 1:
		all = append(all, fmt.Errorf("%w; skipped it and %d more", first, skipped-1))
	}
	return all
}

// FirstProblems is [Cursor.Problems] without the skipped lines, whose number may still grow.
func (c *Cursor) FirstProblems() []error {
	return slices.DeleteFunc([]error{c.otherJob, c.wrongTime, c.err}, func(err error) bool {
		return err == nil || errors.Is(err, fs.ErrNotExist)
	})
}

// FirstSkipped returns why the first skipped line could not be decoded, and the same of a last line with no newline.
func (c *Cursor) FirstSkipped() (whole, cutShort error) { return c.firstSkipped, c.cutShort }
