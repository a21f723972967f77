package history

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/jobmon/jobmon/internal/base/fastjson"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// largestUsual holds the summary of a job of a few hundred nodes.
const largestUsual = 512 << 10

var buffers = sync.Pool{New: func() any { return new([largestUsual]byte) }} //nolint:gochecknoglobals // a cache

// readMerged is [summary.ReadMerged], which it leaves all that is unusual to.
// With that alone, usage takes three times as long as just reading the files.
func readMerged(fsys fs.FS, name string, brief bool) (*schema.Merged, error) {
	m := readUsual(fsys, name, brief)
	if m == nil {
		read, err := summary.ReadMerged(fsys, name)
		if err != nil {
			return nil, err
		}
		m = &read
	}
	if !load.IsPlausible(m) {
		return nil, logfile.FileError(name, errors.New(`it has no "job_id", or a time or a total is out of range`))
	}
	return m, nil
}

func readUsual(fsys fs.FS, name string, brief bool) *schema.Merged {
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestUsual {
		return nil
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	buffer := buffers.Get().(*[largestUsual]byte)
	defer buffers.Put(buffer)
	text := buffer[:info.Size()]
	if _, err := io.ReadFull(file, text); err != nil {
		return nil
	}
	if brief {
		text = abridge(text)
	}
	var m schema.Merged
	if fastjson.Unmarshal(text, &m) != nil || m.Event != schema.EventMerged || m.Schema != schema.MergedVersion || m.MergedFrom == "" {
		return nil
	}
	if brief && billingNeedsSources(&m) {
		return readUsual(fsys, name, false)
	}
	return &m
}

// billingNeedsSources is true if the nodes' cpusets stand for a booking, which they do only where they confine the job.
func billingNeedsSources(m *schema.Merged) bool {
	for i := range m.Attempts {
		if m.Attempts[i].SUInputs.NCPUsSource == "cpusets" {
			return true
		}
	}
	return false
}

// abridge empties, in place, the lists that no row and no cost goes by: half of a
// summary. It finds their ends by the indentation that we write, and since no
// string holds a newline. Any other layout it leaves alone.
func abridge(text []byte) []byte {
	kept := text[:0]
	for {
		at := bytes.IndexByte(text, '[')
		if at < 0 {
			return append(kept, text...)
		}
		line := text[bytes.LastIndexByte(text[:at], '\n')+1 : at+1]
		key := bytes.TrimLeft(line, " ")
		indent, rest := len(line)-len(key), text[at+1:]
		switch string(key) {
		case `"sources": [`, `"programs": [`, `"filesystems": [`, `"fabric_ports": [`, `"phases": [`, `"warnings": [`, `"advice": [`, `"app": [`:
			rest = rest[endOfList(rest, indent):]
		}
		kept, text = append(kept, text[:at+1]...), rest
	}
}

// endOfList returns where the first bracket with the list's own indentation is, or 0.
func endOfList(text []byte, indent int) int {
	if indent == 0 || !bytes.HasPrefix(text, []byte("\n")) {
		return 0
	}
	for end := 0; ; end++ {
		next := bytes.IndexByte(text[end:], ']')
		if next < 0 {
			return 0
		}
		end += next
		if before := bytes.TrimRight(text[:end], " "); before[len(before)-1] == '\n' && end-len(before) <= indent {
			return end
		}
	}
}
