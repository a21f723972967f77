package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"iter"

	"github.com/klauspost/compress/zstd"

	"github.com/jobmon/jobmon/internal/base/human"
)

// A jsonPacker holds the items of a long list as JSON, until they have been sorted. Each is
// compressed against the first, which has the same keys.
type jsonPacker struct {
	encoder *json.Encoder
	text    bytes.Buffer
	scratch []byte
	first   []byte
	zstd    *zstd.Encoder
	err     error
}

func (p *jsonPacker) pack(item any) []byte {
	if p.encoder == nil {
		p.encoder = json.NewEncoder(human.JSONWriter(&p.text))
		p.encoder.SetEscapeHTML(false)
		p.encoder.SetIndent("  ", "  ")
	}
	p.text.Reset()
	p.err = cmp.Or(p.err, p.encoder.Encode(item))
	text := bytes.TrimSpace(p.text.Bytes())
	if p.zstd == nil {
		p.first = bytes.Clone(text)
		p.zstd, _ = zstd.NewWriter(nil, zstd.WithEncoderDictRaw(1, p.first), zstd.WithEncoderLevel(zstd.SpeedFastest), // the options are valid
			zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithNoEntropyCompression(true))
	}
	p.scratch = p.zstd.EncodeAll(text, p.scratch[:0])
	return bytes.Clone(p.scratch)
}

// printList prints what atomicfile.Encode would of a slice of the items.
func (p *jsonPacker) printList(w io.Writer, packed iter.Seq[[]byte]) error {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderDictRaw(1, p.first), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer decoder.Close()
	out := bufio.NewWriterSize(w, 64<<10)
	before, end := "[\n  ", "[]\n"
	for item := range packed {
		if p.err != nil {
			return p.err
		}
		p.scratch, p.err = decoder.DecodeAll(item, p.scratch[:0])
		_, _ = out.WriteString(before) // Flush returns the error
		_, _ = out.Write(p.scratch)
		before, end = ",\n  ", "\n]\n"
	}
	_, _ = out.WriteString(end)
	return cmp.Or(p.err, out.Flush())
}
