// Package series gives a job's time series: its nodes' logs, cut into buckets of
// equal length and added up. It is the reader behind "jobsum tail".
//
// It reads through fs.FS, takes only whole records, and holds few files open and
// no more memory for a long log than for a short one. A stretch in which no
// node has a sample gives no bucket.
package series

import (
	"cmp"
	"context"
	"io/fs"
	"iter"
	"time"

	"github.com/jobmon/jobmon/schema"
)

// Options choose the buckets. The zero value gives the whole job in buckets of 5 s.
type Options struct {
	// Bucket is their length, in whole milliseconds; 5 s if it is less than one.
	Bucket time.Duration
	// After and Before, unless zero, keep the buckets with After < T <= Before.
	After, Before time.Time
	// Trouble, unless nil, is told of files and lines that cannot be read. They
	// are left out and reading goes on. Each error begins with a file's name.
	Trouble func(error)
}

func (o Options) width() int64 { return cmp.Or(max(o.Bucket.Milliseconds(), 0), 5000) }

// Read returns the buckets of the job that m describes, whose logs are in the
// top directory of fsys. The last few of a running job are Partial. The
// sequence ends early if ctx does.
func Read(ctx context.Context, fsys fs.FS, m schema.Manifest, options Options) iter.Seq[Bucket] {
	return func(yield func(Bucket) bool) {
		newReader(fsys, m, options).poll(ctx, true, yield)
	}
}

// Follow is [Read] for a job that may be running. It yields each bucket once,
// when it can no longer change, and ends when the job or ctx does.
//
// A bucket waits for every running node until that is silent, and 10 s for a
// node that is yet to start. The manifest is read again when it changes. The
// job has ended when each node has been finished for 5 s, or is silent, or has
// had a minute to start. A job whose log says that it was requeued has an hour
// to begin again.
func Follow(ctx context.Context, fsys fs.FS, m schema.Manifest, options Options) iter.Seq[Bucket] {
	return func(yield func(Bucket) bool) {
		newReader(fsys, m, options).follow(ctx, yield)
	}
}
