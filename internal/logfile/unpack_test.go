package logfile

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func TestASmallFileOfMuchJunkIsRefused(t *testing.T) {
	const record = `{"event":"job_start","job_id":"1","t":1700000000}` + "\n"
	encoder, _ := zstd.NewWriter(nil)
	zst := func(text string) []byte { return encoder.EncodeAll([]byte(text), nil) }
	gz := func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return packed.Bytes()
	}
	for name, c := range map[string]struct {
		pack  func(string) []byte
		piece string
		want  error
	}{
		"short lines":    {zst, "x\n", errJunk},
		"blank lines":    {gz, "   \n", errBlank},
		"unknown events": {zst, `{"event":"x"}` + "\n", errJunk},
		"one line again": {zst, record, errJunk},
		"no newline":     {zst, `"`, errExpansion},
	} {
		t.Run(name, func(t *testing.T) {
			gigabytes := append(c.pack(record), bytes.Repeat(c.pack(strings.Repeat(c.piece, 4<<20/len(c.piece))), 1000)...)
			cursor, records := Cursor{Name: "a.log"}, 0
			cursor.Read(fstest.MapFS{"a.log": {Data: gigabytes}}, func(*Record) bool { records++; return true })
			if !errors.Is(cursor.Err(), c.want) || records != 1 {
				t.Errorf("%d records, and then: %v", records, cursor.Err())
			}
		})
	}

	plain, records := Cursor{Name: "a.log"}, 0
	plain.Read(fstest.MapFS{"a.log": {Data: []byte(strings.Repeat("x\n", mostJunkLines+1) + record)}}, func(*Record) bool { records++; return true })
	if plain.Err() != nil || records != 1 {
		t.Errorf("a plain log has no limit, but gave %d records and: %v", records, plain.Err())
	}
}
