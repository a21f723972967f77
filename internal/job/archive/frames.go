package archive

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/logfile"
)

// A log is kept in zstd's seekable format: frames that stand alone, then a
// table of their sizes in a frame that every decoder skips. So one log is
// compressed on all cores, and read from any place.
const (
	frameSize      = 2 << 20
	skippableMagic = 0x184D2A5E
	seekableMagic  = 0x8F92EAB1
	tableHeader    = 8
	tableEntry     = 8
	tableFooter    = 9
	mostFrames     = 1 << 20
)

// place is where a frame begins, in the member and in the log.
type place struct{ packed, plain int64 }

// writeFrames compresses text into w.
func writeFrames(w io.Writer, text io.Reader, encoder *zstd.Encoder) error {
	var readErr error
	pieces := func(yield func([]byte) bool) {
		for {
			var piece []byte
			if piece, readErr = io.ReadAll(io.LimitReader(text, frameSize)); readErr != nil || len(piece) == 0 || !yield(piece) {
				return
			}
		}
	}
	type frame struct {
		packed []byte
		plain  int
	}
	le := binary.LittleEndian
	var table []byte
	for f := range parallel.Map(pieces, 1, func(piece []byte) frame { return frame{encoder.EncodeAll(piece, nil), len(piece)} }) {
		if _, err := w.Write(f.packed); err != nil {
			return err
		}
		table = le.AppendUint32(le.AppendUint32(table, uint32(len(f.packed))), uint32(f.plain))
	}
	if readErr != nil {
		return readErr
	}
	header := le.AppendUint32(le.AppendUint32(nil, skippableMagic), uint32(len(table)+tableFooter))
	footer := le.AppendUint32(append(le.AppendUint32(nil, uint32(len(table)/tableEntry)), 0), seekableMagic)
	_, err := w.Write(slices.Concat(header, table, footer))
	return err
}

// frames is a log in an archive.
type frames struct {
	member *io.SectionReader
	places []place // of each frame, and of the end
}

func readFrames(member *io.SectionReader) (frames, error) {
	le, damaged := binary.LittleEndian, errors.New("its table of frames is missing or damaged")
	var footer [tableFooter]byte
	if _, err := member.ReadAt(footer[:], member.Size()-tableFooter); err != nil || le.Uint32(footer[5:]) != seekableMagic || footer[4] != 0 {
		return frames{}, damaged
	}
	count := int64(le.Uint32(footer[:]))
	tableAt := member.Size() - tableFooter - count*tableEntry
	if count > mostFrames || tableAt < tableHeader {
		return frames{}, damaged
	}
	table := make([]byte, count*tableEntry)
	if _, err := member.ReadAt(table, tableAt); err != nil {
		return frames{}, err
	}
	f := frames{member: member, places: make([]place, 1, count+1)}
	for entry := range slices.Chunk(table, tableEntry) {
		last := f.end()
		f.places = append(f.places, place{last.packed + int64(le.Uint32(entry)), last.plain + int64(le.Uint32(entry[4:]))})
	}
	if f.end().packed != tableAt-tableHeader {
		return frames{}, damaged
	}
	return f, nil
}

func (f frames) end() place { return f.places[len(f.places)-1] }

// from returns the log's text from an offset before its end.
func (f frames) from(offset int64) (io.ReadCloser, error) {
	next := slices.IndexFunc(f.places, func(p place) bool { return p.plain > offset })
	if next < 1 {
		return io.NopCloser(io.MultiReader()), nil
	}
	start := f.places[next-1]
	packed := io.NewSectionReader(f.member, start.packed, f.end().packed-start.packed)
	text, err := logfile.Unzstd(packed)
	if err != nil {
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, text, offset-start.plain); err != nil {
		return nil, errors.Join(err, text.Close())
	}
	return text, nil
}
