package logfile

import (
	"io/fs"
	"iter"
)

// A Grid divides time into buckets of equal width, so that the windows of many
// nodes can be added up. Times are in Unix milliseconds.
type Grid struct {
	Width int64
	// Origin is where bucket 0 begins. It is not after the epoch.
	Origin int64
}

// Index returns the bucket that holds a time.
func (g Grid) Index(time int64) int64 { return (time - g.Origin) / g.Width }

// Start returns when a bucket begins.
func (g Grid) Start(index int64) int64 { return g.Origin + index*g.Width }

// A Slice is the part of a window that lies in one bucket.
type Slice struct {
	Index    int64
	From, To int64
}

// Slices cuts the time from from to to at the edges of the buckets.
func (g Grid) Slices(from, to int64) iter.Seq[Slice] {
	return func(yield func(Slice) bool) {
		for index := g.Index(from); from < to; index++ {
			until := min(to, g.Start(index+1))
			if !yield(Slice{index, from, until}) {
				return
			}
			from = until
		}
	}
}

// A Round is the buckets that are filled together: from First up to End, by index.
// Reading a job in rounds makes its memory independent of the logs' length.
type Round struct {
	Grid
	First, End int64
}

// An Aligned fold takes a log's records, and then each window again in slices.
type Aligned interface {
	// Add must keep what it needs of a window for the slices that follow.
	Add(*Record)
	// AddSlice is given the share of the window's amounts, from 0 to 1, that belongs to the slice.
	// An empty window has one empty slice, in the bucket that it ends.
	AddSlice(s Slice, share float64)
}

// A Track is a cursor that reads its log one round at a time.
type Track struct {
	Cursor
	// What is left of the latest window, and that window's whole length.
	from, to, length int64
	pending          bool
}

// Pending returns when the part of a window begins that has been read, but lies beyond the last round.
func (t *Track) Pending() (from int64, ok bool) { return min(t.from, max(t.to-1, 0)), t.pending }

// Fill reads the log up to the end of a round, and reports whether the log ended first. What lies
// before the round is too late or unwanted, and gives no slices.
func (t *Track) Fill(fsys fs.FS, round Round, fold Aligned) (atEnd bool) {
	return t.cut(round, fold) && t.Read(fsys, func(r *Record) bool {
		if fold.Add(r); r.Window != nil {
			t.from, t.to, t.length, t.pending = r.Window.From, r.Window.To, r.Window.To-r.Window.From, true
		}
		return t.cut(round, fold)
	})
}

// cut hands out as much of the pending window as lies in the round, and reports whether that was all.
func (t *Track) cut(round Round, fold Aligned) bool {
	if !t.pending {
		return true
	}
	if t.length == 0 {
		index := round.Index(max(t.to-1, 0))
		if t.pending = index >= round.End; !t.pending && index >= round.First {
			fold.AddSlice(Slice{index, t.to, t.to}, 1)
		}
		return !t.pending
	}
	t.from = min(max(t.from, round.Start(round.First)), t.to)
	for s := range round.Slices(t.from, min(t.to, round.Start(round.End))) {
		fold.AddSlice(s, float64(s.To-s.From)/float64(t.length))
		t.from = s.To
	}
	t.pending = t.from < t.to
	return !t.pending
}
