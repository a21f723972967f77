package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// openPacked returns no file and no error if the archive has nothing to add to
// what is loose.
func (f *Files) openPacked(name string, isLoose bool) (opened fs.File, err error) {
	isManifest := strings.HasSuffix(name, manifestSuffix)
	if name == "." || logfile.Plain(name) != name || isLoose && !isManifest && strings.HasSuffix(name, ".json") {
		return nil, nil
	}
	file, info, err := f.openArchive()
	if file == nil {
		return nil, err
	}
	var packed *log
	err = f.lend(file, info, func(c *contents) (err error) {
		if member := c.members[name+logSuffix]; member != nil {
			packed, err = f.newLog(c, member, file)
		} else if c.members[name] != nil {
			opened, err = f.openDocument(c, name, isLoose)
		}
		return err
	})
	if err == nil && packed != nil {
		if err = packed.join(); err == nil {
			return packed, nil
		}
	}
	_ = file.Close()
	return opened, err
}

func (f *Files) newLog(c *contents, member *zip.File, file archiveFile) (*log, error) {
	offset, err := member.DataOffset()
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", member.Name, err)
	}
	packed, err := readFrames(io.NewSectionReader(file, offset, int64(member.CompressedSize64)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", member.Name, err)
	}
	return &log{
		files: f, contents: c, archive: file, packed: packed,
		info: fileInfo{strings.TrimSuffix(member.Name, logSuffix), packed.end().plain, member.Mode(), member.Modified},
	}, nil
}

func (f *Files) openDocument(c *contents, name string, isLoose bool) (fs.File, error) {
	member := c.members[name]
	if name != c.manifest {
		// A job that runs again removes its merged summary, to say that it is not over.
		if _, err := fs.Stat(f.dir, c.manifest); isLoose || err == nil && name == mergedName(c.manifest) {
			return nil, nil
		}
		// A packed node summary says that its node has finished, which a new log makes untrue.
		if log, isSummary := strings.CutSuffix(name, summarySuffix); isSummary && c.members[log+logSuffix] != nil {
			if _, err := fs.Stat(f.dir, log); err == nil {
				return nil, nil
			}
		}
	}
	text, err := c.read(name)
	if err != nil {
		return nil, err
	}
	if isLoose {
		if text = f.bothManifests(name, text); text == nil {
			return nil, nil
		}
	}
	return document{bytes.NewReader(text), fileInfo{name, int64(len(text)), member.Mode(), member.Modified}}, nil
}

func mergedName(manifestName string) string {
	return strings.TrimSuffix(manifestName, manifestSuffix) + summarySuffix
}

// bothManifests returns the loose manifest with the nodes that only the packed
// one knows, as a logger would have kept them; nil if the loose one will do.
func (f *Files) bothManifests(name string, packed []byte) []byte {
	var before schema.Manifest
	now, err := manifest.Read(f.dir, name)
	if err != nil || json.NewDecoder(transform.NewReader(bytes.NewReader(packed), unicode.BOMOverride(transform.Nop))).Decode(&before) != nil {
		return nil
	}
	listed := map[string]bool{}
	for _, entry := range slices.Concat(now.Files, now.EarlierFiles) {
		listed[entry.Log] = true
	}
	known := len(listed)
	for i, entry := range slices.Concat(before.Files, before.EarlierFiles) {
		switch {
		case listed[entry.Log]:
		case i < len(before.Files) && before.Attempt == now.Attempt:
			now.Files = append(now.Files, entry)
		default:
			now.EarlierFiles = append(now.EarlierFiles, entry)
		}
		listed[entry.Log] = true
	}
	slices.SortStableFunc(now.Files, func(a, b schema.NodeFiles) int { return cmp.Compare(a.NodeRank, b.NodeRank) })
	now.NodesExpected = max(now.NodesExpected, len(now.Files))
	var text bytes.Buffer
	if len(listed) == known || atomicfile.Encode(&text, now) != nil {
		return nil
	}
	return text.Bytes()
}

type document struct {
	*bytes.Reader
	info fileInfo
}

func (d document) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d document) Close() error               { return nil }

type fileInfo struct {
	name string
	size int64
	mode fs.FileMode
	time time.Time
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.size }
func (i fileInfo) Mode() fs.FileMode  { return i.mode.Perm() }
func (i fileInfo) ModTime() time.Time { return i.time }
func (i fileInfo) IsDir() bool        { return false }
func (i fileInfo) Sys() any           { return nil }
func (i fileInfo) IsPacked() bool     { return true }
