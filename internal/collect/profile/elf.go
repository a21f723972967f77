package profile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
)

// This file reads ELF symbol tables in a small, fixed amount of memory. Package debug/elf holds a whole
// table and all of its names, and links DWARF and two decompressors, which would be resident on every node.

const (
	elfHeaderBytes, segmentBytes, sectionBytes, symbolBytes = 64, 56, 64, 24

	segmentLoad, segmentExecutable = 1, 1
	sectionSymbols, sectionDynamic = 2, 11
	symbolFunction                 = 2

	maxHeaders = 512
	// maxSymbolBytes is the longest name that is kept. A longer one is cut, and can then not be demangled.
	maxSymbolBytes = 512
)

var errNoSymbols = errors.New("not a 64-bit ELF file with symbols")

// A symbolTable says where a file's symbols are.
type symbolTable struct {
	offset, size, namesOffset uint64
	code                      []segment
}

type segment struct{ offset, address, size uint64 }

func u16(b []byte, at int) uint64 { return uint64(binary.NativeEndian.Uint16(b[at:])) }
func u32(b []byte, at int) uint64 { return uint64(binary.NativeEndian.Uint32(b[at:])) }
func u64(b []byte, at int) uint64 { return binary.NativeEndian.Uint64(b[at:]) }

func readAt(r io.ReaderAt, offset, size uint64) ([]byte, error) {
	data := make([]byte, size)
	_, err := r.ReadAt(data, int64(offset))
	return data, err
}

// findSymbolTable prefers the full table, and takes that of the exported symbols if the full one is absent or over maxBytes.
func findSymbolTable(r io.ReaderAt, maxBytes uint64) (table symbolTable, err error) {
	header, err := readAt(r, 0, elfHeaderBytes)
	if err != nil || !bytes.HasPrefix(header, []byte("\x7fELF\x02")) {
		return table, errNoSymbols
	}
	segments, err := readAt(r, u64(header, 32), min(u16(header, 56), maxHeaders)*segmentBytes)
	if err != nil {
		return table, err
	}
	for s := range slices.Chunk(segments, segmentBytes) {
		if u32(s, 0) == segmentLoad && u32(s, 4)&segmentExecutable != 0 {
			table.code = append(table.code, segment{offset: u64(s, 8), address: u64(s, 16), size: u64(s, 32)})
		}
	}
	sections, err := readAt(r, u64(header, 40), min(u16(header, 60), maxHeaders)*sectionBytes)
	if err != nil {
		return table, err
	}
	for _, kind := range []uint64{sectionSymbols, sectionDynamic} {
		for s := range slices.Chunk(sections, sectionBytes) {
			if names := u32(s, 40) * sectionBytes; u32(s, 4) == kind && u64(s, 32) <= maxBytes && names < uint64(len(sections)) {
				table.offset, table.size, table.namesOffset = u64(s, 24), u64(s, 32), u64(sections[names:], 24)
				return table, nil
			}
		}
	}
	return table, errNoSymbols
}

// A symbol is a range of offsets in a file: a function, or a gap between functions if it has no name.
type symbol struct {
	start, end uint64
	name       string
}

// lookUp returns the symbol around each of offsets, which are in order, in one pass over the table.
// It never guesses the nearest name, which in a stripped file would be another function's.
func (t *symbolTable) lookUp(r io.ReaderAt, offsets []uint64) ([]symbol, error) {
	found, nameAt := make([]symbol, len(offsets)), make([]uint64, len(offsets))
	// gaps[i] is bounded by the functions that lie between offsets[i] and its neighbours.
	gaps := slices.Repeat([]symbol{{end: math.MaxUint64}}, len(offsets))
	err := t.eachFunction(r, func(start, end, name uint64) {
		i, _ := slices.BinarySearch(offsets, start)
		if i > 0 {
			gaps[i-1].end = min(gaps[i-1].end, start)
		}
		for ; i < len(offsets) && offsets[i] < end; i++ {
			if nameAt[i] == 0 {
				found[i], nameAt[i] = symbol{start: start, end: end}, name
			}
		}
		if i < len(offsets) {
			gaps[i].start = max(gaps[i].start, end)
		}
	})
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(gaps); i++ {
		back := len(gaps) - 1 - i
		gaps[i].start, gaps[back].end = max(gaps[i].start, gaps[i-1].start), min(gaps[back].end, gaps[back+1].end)
	}
	for i := range found {
		switch {
		case nameAt[i] == 0:
			found[i] = gaps[i]
		case i > 0 && nameAt[i] == nameAt[i-1]:
			found[i].name = found[i-1].name
		default:
			found[i].name = t.readName(r, nameAt[i])
		}
	}
	return found, nil
}

// eachFunction gives visit each function's offsets in the file, and the offset of its name.
func (t *symbolTable) eachFunction(r io.ReaderAt, visit func(start, end, name uint64)) error {
	buffer := make([]byte, min(t.size/symbolBytes, 1024)*symbolBytes)
	for done := uint64(0); done+symbolBytes <= t.size; done += uint64(len(buffer)) {
		buffer = buffer[:min(uint64(len(buffer)), (t.size-done)/symbolBytes*symbolBytes)]
		if _, err := r.ReadAt(buffer, int64(t.offset+done)); err != nil {
			return err
		}
		for s := buffer; len(s) > 0; s = s[symbolBytes:] {
			address, size := u64(s, 8), u64(s, 16)
			if s[4]&0xf != symbolFunction || size == 0 {
				continue
			}
			for _, code := range t.code {
				if into := address - code.address; into < code.size {
					visit(code.offset+into, code.offset+into+size, u32(s, 0))
					break
				}
			}
		}
	}
	return nil
}

func (t *symbolTable) readName(r io.ReaderAt, offset uint64) string {
	text, _ := readAt(r, t.namesOffset+offset, maxSymbolBytes) // the file may end sooner
	text, _, _ = bytes.Cut(text, []byte{0})
	return strings.ToValidUTF8(string(text), "\uFFFD")
}
