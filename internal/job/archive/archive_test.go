package archive

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/tests/rig"
)

const (
	logName      = "psutil_1_n1.log"
	manifestName = "psutil_1.manifest.json"
)

func archiveOf(t testing.TB, log string) []byte {
	compressor, err := NewCompressor()
	var out bytes.Buffer
	w := compressor.NewWriter(&out)
	if err != nil || w.Add(Member{Name: manifestName}, strings.NewReader("{}")) != nil ||
		w.Add(Member{Name: logName, IsLog: true}, strings.NewReader(log)) != nil || w.Close() != nil {
		t.Fatal("the archive cannot be made")
	}
	return out.Bytes()
}

func over(archive []byte) *Files { return Over(fstest.MapFS{"a.zip": {Data: archive}}, "a.zip") }

func readFrom(fsys fs.FS, offset int) (string, error) {
	file, _, err := logfile.Open(fsys, logName, int64(offset))
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	return string(text), err
}

func TestALogIsReadFromAnyPlace(t *testing.T) {
	var log strings.Builder
	for i := 0; log.Len() < 2*frameSize+100; i++ {
		fmt.Fprintf(&log, "%d%s\n", i, strings.Repeat(" ", 500))
	}
	files := over(archiveOf(t, log.String()))
	for _, offset := range []int{0, 1, frameSize - 1, frameSize, 2*frameSize + 7, log.Len()} {
		if text, err := readFrom(files, offset); err != nil || text != log.String()[offset:] {
			t.Errorf("from %d: %d bytes, %v", offset, len(text), err)
		}
	}
}

func TestALooseLogFollowsThePackedOne(t *testing.T) {
	for name, c := range map[string]struct{ packed, loose, want string }{
		"a copy":                       {"a\nb\n", "a\nb\n", "a\nb\n"},
		"a copy that was cut short":    {"a\nbb\n", "a\nb", "a\nbb\n"},
		"a copy that has grown":        {"a\nb\n", "a\nb\nc\n", "a\nb\nc\n"},
		"a new run":                    {"a\nb\n", "c\nd\n", "a\nb\nc\nd\n"},
		"a new run, packed since":      {"a\nb\nc\nd\n", "c\nd\ne\n", "a\nb\nc\nd\ne\n"},
		"a new run after a torn line":  {"a\nb", "c\n", "a\nb\nc\n"},
		"a torn copy that has grown":   {"a\nb", "a\nb\nc\n", "a\nb\nc\n"},
		"a logger that began again":    {"a\nb\n", "a\nc\n", "a\nb\nc\n"},
		"and has been packed since":    {"a\nb\nc\n", "a\nc\n", "a\nb\nc\n"},
		"an empty file":                {"a\n", "", "a\n"},
		"a new run after an empty log": {"", "a\n", "a\n"},
	} {
		files := Over(fstest.MapFS{"a.zip": {Data: archiveOf(t, c.packed)}, logName: {Data: []byte(c.loose)}}, "a.zip")
		for offset := range len(c.want) + 1 {
			if text, err := readFrom(files, offset); err != nil || text != c.want[offset:] {
				t.Errorf("%s: from %d: %q, %v; want %q", name, offset, text, err, c.want[offset:])
			}
		}
		if info, err := files.Stat(logName); err != nil || info.Size() != int64(len(c.want)) {
			t.Errorf("%s: %v, %v; want the size %d", name, info, err, len(c.want))
		}
	}
}

func TestAJobIsFollowedWhileItIsPackedAndNoDescriptorIsKept(t *testing.T) {
	dir := t.TempDir()
	files := Over(os.DirFS(dir), "a.zip")
	for _, step := range []struct{ packed, loose, want string }{{"", "a\n", "a\n"}, {"a\n", "", "a\n"}, {"a\n", "b\n", "a\nb\n"}, {"a\nb\n", "", "a\nb\n"}} {
		rig.Must(t, os.RemoveAll(dir))
		if step.packed != "" {
			rig.WriteFiles(t, dir, map[string]string{"a.zip": string(archiveOf(t, step.packed))})
		}
		if step.loose != "" {
			rig.WriteFiles(t, dir, map[string]string{logName: step.loose})
		}
		if text, err := readFrom(files, 0); err != nil || text != step.want {
			t.Errorf("%+v: %q, %v", step, text, err)
		}
	}
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, dir) {
			t.Errorf("%s is still open", target)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	const log = "a line of a log\n"
	good := archiveOf(t, log)
	var foreign bytes.Buffer
	rig.Must(t, zip.NewWriter(&foreign).Close())
	for want, archive := range map[string][]byte{
		"cut short":       good[:len(good)/2],
		"did not make":    foreign.Bytes(),
		"upgrade jobmon":  bytes.Replace(good, []byte("-v1"), []byte("-v2"), 1),
		"has no manifest": bytes.ReplaceAll(good, []byte(".manifest"), []byte(".manifold")),
		"damaged in a":    bytes.Replace(good, []byte("a line"), []byte("a lime"), 1),
		"table of frames": bytes.Replace(good, []byte("\xb1\xea\x92\x8f"), []byte("oops"), 1),
	} {
		if _, err := readFrom(over(archive), 0); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "a.zip") {
			t.Errorf("got %v, want a.zip and %q", err, want)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(archiveOf(f, "a\nb\n"), "b\nc")
	f.Add(archiveOf(f, ""), "")
	f.Fuzz(func(t *testing.T, archive []byte, loose string) {
		files := Over(fstest.MapFS{"a.zip": {Data: archive}, logName: {Data: []byte(loose)}}, "a.zip")
		_, _ = fs.ReadFile(files, manifestName)
		text, err := readFrom(files, 0)
		for line := range strings.Lines(loose) {
			if err == nil && !strings.Contains(text, line) {
				t.Errorf("%q lacks the loose line %q", text, line)
			}
		}
	})
}
