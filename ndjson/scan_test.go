package ndjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// readAll gives each line as "number:text".
func readAll(r io.Reader, from Position, follow bool) (lines []string, after []Position, end Position) {
	for s := NewScanner(r, from); ; {
		line, err := s.Next()
		if err != nil || follow && line.Torn {
			return lines, after, s.Position()
		}
		text := fmt.Sprintf("%d:%s", s.LineNumber(), line.Text)
		if line.TooLong {
			text += "too long"
		}
		if line.Torn {
			text += " (torn)"
		}
		lines, after = append(lines, text), append(after, s.Position())
	}
}

func damagedLogs() map[string][2]string {
	const a, b = `{"event":"a"}`, `{"event":"b"}`
	return map[string][2]string{
		"CR only":                       {a + "\r\r" + b + "\r", "1:" + a + "|3:" + b},
		"a torn line":                   {`{"event":"a","l":[` + "\n" + b + "\n", `1:{"event":"a","l":[|2:` + b},
		"a torn line and the next":      {`{"event":"a","s":"x` + b + "\n" + a + "\n", `1:{"event":"a","s":"x|1:` + b + "|2:" + a},
		"torn where a value was to be":  {`{"event":"a","o":` + b + "\n", `1:{"event":"a","o":|1:` + b},
		"two files joined":              {a + "\ufeff" + `{"t":1} ` + b, "1:" + a + `|1:{"t":1}|1:` + b + " (torn)"},
		"a hole between whole records":  {a + "\x00\x00" + b + "\n", "1:" + a + "|1:" + b},
		"a hole at the end":             {a + "\n{\x00\x00", "1:" + a + "|2:{ (torn)"},
		"a label named event":           {`{"labels":` + a + `,"s":"}{"}` + "\n", `1:{"labels":` + a + `,"s":"}{"}`},
		"such a line still in writing":  {`{"labels":{"event":"x`, `1:{"labels":{"event":"x (torn)`},
		"indented":                      {"{\r\n  \"l\": [\r\n {\r\n\"s\": \"}\\\"\"\r\n},\r\n{}]\r\n}\r\n" + b + "\n", `1:{ "l": [ { "s": "}\"" }, {}] }|8:` + b},
		"indented in a list":            {"[\n {\n \"a\": 1\n },\n " + b + ",\n {\n }\n]\n", `2:{ "a": 1 }|5:` + b + "|6:{ }"},
		"indented, torn in the middle":  {"{\n \"a\": 1,\n{\n \"b\": 2\n}\n", `1:{ "a": 1,|3:{ "b": 2 }`},
		"indented, torn at the end":     {a + "\n{\n \"a\": 1,\n", "1:" + a + `|2:{ "a": 1, (torn)`},
		"indented, two files joined":    {"{\n}{\n}\n", "1:{ }|2:{ }"},
		"a hole after half of a record": {"{\"ev" + strings.Repeat("\x00", 3*MaxLine) + b + "\n", `1:{"ev|1:` + b},
		"indented and too long":         {"{\n" + strings.Repeat("\"key\": 1,\n", MaxLine/8) + "}\n" + b + "\n", fmt.Sprint("1:too long|", MaxLine/8+3, ":", b)},
	}
}

func TestEachRecordIsOneLine(t *testing.T) {
	for name, c := range damagedLogs() {
		if lines, _, _ := readAll(strings.NewReader(c[0]), Position{}, false); strings.Join(lines, "|") != c[1] {
			t.Errorf("%s:\n got %.200s\nwant %s", name, strings.Join(lines, "|"), c[1])
		}
	}
}

func TestAFollowerGetsEachRecordOnceHoweverTheFileGrows(t *testing.T) {
	const text = "{\"event\":\"a\"}\n{\"ev{\"event\":\"b\"}\n{\n \"event\": \"c\",\n \"l\": [\n {\n }\n ]\n}\nhalf\x00\x00{}\n"
	want, _, _ := readAll(strings.NewReader(text), Position{}, false)
	var got []string
	var at Position
	for size := range len(text) + 1 {
		var lines []string
		lines, _, at = readAll(strings.NewReader(text[at.Offset:size]), at, true)
		got = append(got, lines...)
	}
	if len(want) != 6 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailedReadIsNotATornLine(t *testing.T) {
	s := NewScanner(io.MultiReader(strings.NewReader("{\n\"a\":"), iotest.ErrReader(io.ErrUnexpectedEOF)), Position{})
	if line, err := s.Next(); !errors.Is(err, io.ErrUnexpectedEOF) || s.Position() != (Position{}) {
		t.Errorf("got %+v and %v, at %v", line, err, s.Position())
	}
}

func TestAnEndlessLineOrHoleTakesLittleMemory(t *testing.T) {
	for _, filler := range []string{"x", "\x00"} {
		megabyte, parts := strings.Repeat(filler, MaxLine), []io.Reader{strings.NewReader("{")}
		for range 100 {
			parts = append(parts, strings.NewReader(megabyte))
		}
		s := NewScanner(io.MultiReader(parts...), Position{})
		if line, err := s.Next(); err != nil || !line.Torn || cap(s.in.buffer) > 2*MaxLine {
			t.Errorf("%q: %+v and %v, in a buffer of %d bytes", filler, line, err, cap(s.in.buffer))
		}
	}
}

func FuzzScanner(f *testing.F) {
	for _, c := range damagedLogs() {
		f.Add([]byte(c[0][:min(len(c[0]), 200)]))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		lines, after, end := readAll(bytes.NewReader(text), Position{}, false)
		trickled, _, trickledEnd := readAll(iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(text))), Position{}, false)
		if !slices.Equal(lines, trickled) || end != trickledEnd || end.Offset > int64(len(text)) {
			t.Fatalf("%q up to %v, but byte by byte %q up to %v", lines, end, trickled, trickledEnd)
		}
		for i, at := range after {
			if strings.ContainsAny(lines[i], "\r\n\x00") {
				t.Fatalf("%q is not clean", lines[i])
			}
			if at.Offset == 0 || strings.HasSuffix(lines[i], "(torn)") || text[at.Offset-1] != '\n' {
				continue
			}
			if rest, _, _ := readAll(bytes.NewReader(text[at.Offset:]), at, false); !slices.Equal(rest, lines[i+1:]) {
				t.Fatalf("from %v: %q, want %q", at, rest, lines[i+1:])
			}
		}
	})
}
