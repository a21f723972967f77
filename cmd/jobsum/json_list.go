package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"iter"

	"github.com/klauspost/compress/s2"

	"github.com/jobmon/jobmon/internal/base/human"
)

// A jsonPacker holds the items of a long list as JSON, until they have been sorted. Each is
// compressed against the first, which has the same keys.
type jsonPacker struct {
	encoder *json.Encoder
	text    bytes.Buffer
	scratch []byte
	first   *s2.Dict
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
	if p.first == nil {
		p.first = s2.MakeDict(append(make([]byte, s2.MinDictSize), text...), nil)
	}
	p.scratch = p.first.Encode(p.scratch[:cap(p.scratch)], text)
	return bytes.Clone(p.scratch)
}

// printList prints what atomicfile.Encode would of a slice of the items.
func (p *jsonPacker) printList(w io.Writer, packed iter.Seq[[]byte]) error {
	out := bufio.NewWriterSize(w, 64<<10)
	before, end := "[\n  ", "[]\n"
	for item := range packed {
		if p.err != nil {
			return p.err
		}
		p.scratch, p.err = p.first.Decode(p.scratch, item)
		_, _ = out.WriteString(before) // Flush returns the error
		_, _ = out.Write(p.scratch)
		before, end = ",\n  ", "\n]\n"
	}
	_, _ = out.WriteString(end)
	return cmp.Or(p.err, out.Flush())
}
