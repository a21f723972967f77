package logfile

import (
	"bytes"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/jobmon/jobmon/schema"
)

func folder(name, text string) fstest.MapFS { return fstest.MapFS{name: {Data: []byte(text)}} }

func compressed(text string) (asGzip, asZstd string) {
	var g, z bytes.Buffer
	zstdWriter, _ := zstd.NewWriter(&z)
	for _, w := range []io.WriteCloser{gzip.NewWriter(&g), zstdWriter} {
		_, _ = io.WriteString(w, text)
		_ = w.Close()
	}
	return g.String(), z.String()
}

func TestALogIsReadFromAnOffsetHoweverItIsKept(t *testing.T) {
	g, z := compressed("one\ntwo\n")
	for _, c := range [][2]string{{"a.log", "one\ntwo\n"}, {"a.log.gz", g}, {"a.log.zst", z}, {"a.log", g}, {"a.log", z}} {
		text, found, err := Open(folder(c[0], c[1]), "a.log", 4)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(text); string(got) != "two\n" || found != c[0] || err != nil {
			t.Errorf("%s: %q from %s, %v", c[0], got, found, err)
		}
	}
}

func TestDocumentsAsPeopleHaveThem(t *testing.T) {
	for _, text := range []string{
		"\ufeff{\r\n\"nodes_expected\": 2\r\n}\r\n", "{\r\"nodes_expected\": 2.0\r}", `{"new": [{}], "nodes_expected": 0.2e1}`, "\n{\"nodes_expected\":2}\n\x00\x00\n",
		"\xff\xfe" + strings.Join(strings.Split(`{"nodes_expected":2}`, ""), "\x00") + "\x00", // UTF-16
	} {
		var m schema.Manifest
		if err := ReadJSON(folder("a", text), "a", &m); err != nil || m.NodesExpected != 2 {
			t.Errorf("%q: %d, %v", text, m.NodesExpected, err)
		}
	}
}

func TestWhatIsWrongWithADocumentIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\x00\x00":                        "a: the file is empty",
		"{\"a\":1e9,\n\"b\":1e9,\n?\n\n}": "a: not JSON at line 3",
		"{\r\"a\":1,\r}":                  "a: not JSON at line 3",
		"{\n\u00a0\"a\":1}":               "a: not JSON at line 2: unexpected no-break space (U+00A0)",
		"{“a”:1}":                         "a: not JSON at line 1: unexpected curly quote “ (U+201C)",
		"{\"a\":\xa01}":                   "a: not JSON at line 1: unexpected character that is not UTF-8",
		`{"a":"é`:                         "a: not JSON at line 1: unexpected end",
		`{"nodes_expected":2.5}`:          `a: the key "nodes_expected" cannot hold a JSON number 2.5`,
	} {
		if err := ReadJSON(folder("a", text), "a", new(schema.Manifest)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAHugeListIsRefusedBeforeItTakesMemory(t *testing.T) {
	const entries = 2 << 20
	fsys := folder("a", `{"per_node":[`+strings.Repeat("{},", entries)+`{}]}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := ReadJSON(fsys, "a", new(schema.Merged))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "limit of 100000 nodes") || taken > 8*entries {
		t.Errorf("%v, after %d bytes", err, taken)
	}
}

func FuzzFiles(f *testing.F) {
	g, z := compressed("one\ntwo\n")
	for _, text := range []string{g, z, "\xff\xfe{\x00", "\ufeff{\"samples\": 5.0, \"attempts\": [{}]}\x00", "{\"a\": 1e9,\n?"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fsys := folder("a", text)
		log, _, logErr := Open(fsys, "a", 1)
		if logErr == nil {
			_, _ = io.CopyN(io.Discard, log, 1<<20)
			_ = log.Close()
		}
		for _, err := range []error{logErr, ReadJSON(fsys, "a", new(schema.NodeSummary))} {
			if err != nil && !strings.HasPrefix(err.Error(), "a: ") {
				t.Errorf("%v does not name the file", err)
			}
		}
	})
}
