package ndjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// maxPending bounds what a stalled file system can make a Writer hold.
const maxPending = 1 << 20

// ErrFull means that a line was dropped because earlier ones are still unwritten.
var ErrFull = errors.New("too many lines are waiting to be written")

// A Writer appends lines to one file, and never truncates it. Append only
// touches memory, so one goroutine can sample while another is stuck in Flush.
type Writer struct {
	path string

	mu      sync.Mutex
	pending bytes.Buffer
	encoder *json.Encoder
	head    []byte

	flushing sync.Mutex
	file     *os.File
	onNFS    bool
	unsent   []byte
	midLine  bool   // unsent begins in the middle of a line
	written  uint64 // lines
	lost     atomic.Uint64
}

// NewWriter returns a Writer for path, which the first Flush opens or creates.
func NewWriter(path string) *Writer {
	w := &Writer{path: path}
	w.encoder = json.NewEncoder(&w.pending)
	w.encoder.SetEscapeHTML(false)
	return w
}

// Append queues record as one line of JSON, or returns ErrFull. A record with
// the method AppendJSON([]byte) ([]byte, error) is trusted to append its own line,
// less the newline.
func (w *Writer) Append(record any) error { return w.append(record, maxPending) }

// AppendVital is Append for the few lines that a reader needs to interpret the others. It has extra
// room in the queue, which other lines cannot use up.
func (w *Writer) AppendVital(record any) error { return w.append(record, 2*maxPending) }

// AppendHead is AppendVital for the line that the others cannot be read without.
// If the file is removed, the new one begins with that line again.
func (w *Writer) AppendHead(record any) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.pending.Len()
	err := w.encoder.Encode(record)
	w.head = bytes.Clone(w.pending.Bytes()[before:])
	return err
}

// Lost returns how many written lines are known to have gone with a removed file.
func (w *Writer) Lost() uint64 { return w.lost.Load() }

func (w *Writer) append(record any, limit int) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pending.Len() >= limit {
		return ErrFull
	}
	quick, ok := record.(interface{ AppendJSON([]byte) ([]byte, error) })
	if !ok {
		return w.encoder.Encode(record)
	}
	line, err := quick.AppendJSON(w.pending.AvailableBuffer())
	if err == nil {
		w.pending.Write(append(line, '\n'))
	}
	return err
}

// Flush writes the queued lines. What it cannot write stays queued, and the next Flush reopens the
// file, which also recovers from a stale NFS handle.
func (w *Writer) Flush() error {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	if err := w.send(); err != nil {
		return err
	}
	w.mu.Lock()
	w.unsent = append(w.unsent[:0], w.pending.Bytes()...)
	w.pending.Reset()
	w.mu.Unlock()
	return w.send()
}

// Release closes the file, so that the next Flush reopens it by name. This matters because writes to a
// removed file succeed, and network file systems may report a full quota only on close.
func (w *Writer) Release() (err error) {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	if w.file != nil {
		err = w.file.Close()
		w.file = nil
	}
	return err
}

// Close flushes and closes the file.
func (w *Writer) Close() error { return errors.Join(w.Flush(), w.Release()) }

func (w *Writer) send() error {
	if len(w.unsent) == 0 {
		return nil
	}
	if w.file == nil {
		if err := w.open(); err != nil {
			return err
		}
	}
	n, err := w.file.Write(w.unsent)
	if n > 0 {
		w.midLine = w.unsent[n-1] != '\n'
		w.written += uint64(bytes.Count(w.unsent[:n], []byte{'\n'}))
	}
	w.unsent = w.unsent[:copy(w.unsent, w.unsent[n:])]
	if err != nil {
		_ = w.file.Close() // the write's error is the one that matters
		w.file = nil
	} else if w.onNFS {
		startWriteback(w.file)
	}
	return err
}

// open opens the file and adjusts the unsent bytes to its end. They complete a partial line that this
// Writer left, and start a new line after one that another writer left.
func (w *Writer) open() error {
	file, err := os.OpenFile(w.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	size, torn, err := endOf(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	switch {
	case torn && !w.midLine:
		w.unsent = append([]byte{'\n'}, w.unsent...)
		w.midLine = true
	case !torn && w.midLine:
		_, w.unsent, _ = bytes.Cut(w.unsent, []byte{'\n'})
		w.midLine = false
		w.written++
	}
	if size == 0 && w.written > 0 {
		w.mu.Lock()
		w.unsent = slices.Concat(w.head, w.unsent)
		w.lost.Add(w.written - uint64(min(len(w.head), 1)))
		w.mu.Unlock()
		w.written = 0
	}
	w.file, w.onNFS = file, isOnNFS(file)
	return nil
}

func endOf(file *os.File) (size int64, midLine bool, err error) {
	if size, err = file.Seek(0, io.SeekEnd); err != nil || size == 0 {
		return 0, false, err
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return size, last[0] != '\n', err
}
