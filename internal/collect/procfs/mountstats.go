package procfs

import (
	"bytes"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// NFS reads /proc/self/mountstats. Reading it contacts no server, but blocks while anything is being
// mounted or unmounted.
type NFS struct {
	fs          FS
	file        *kernelfile.File
	buffer      kernelfile.Buffer
	listed      []nfsMount
	headings    []byte            // of the mounts that superblocks was made for
	superblocks map[string]string // by mount point
	known       map[string]nfsMount
	read        time.Time
	size        int
	seen        bool // there has been a mount
	total       kernelfile.Transfer
}

type nfsMount struct {
	source, point []byte // valid until the next reading
	ageSec        uint64
	bytes         kernelfile.Transfer
}

// OpenNFS keeps the file open: a process that has given up root cannot open its own.
func (fs FS) OpenNFS() (*NFS, error) {
	file, err := kernelfile.Open(fs.path("proc/self/mountstats"))
	return &NFS{fs: fs, file: file}, err
}

// Read returns the bytes read from servers and written to them since the first
// reading. A long table is read less often, unless thorough.
func (n *NFS) Read(now time.Time, thorough bool) (kernelfile.Transfer, error) {
	const bytesPerSec, maxInterval = 32 << 10, 10 * time.Second
	if rest := min(time.Duration(n.size/bytesPerSec)*time.Second, maxInterval); thorough || now.Sub(n.read) >= rest {
		text, err := n.buffer.ReadList(n.file)
		if err != nil {
			return n.total, err
		}
		n.listed = parseMountStats(text, n.listed[:0])
		n.count(now)
		n.size, n.read = len(text), now
	}
	if !n.seen {
		return n.total, kernelfile.Absent("no NFS file system is mounted", "no action is needed")
	}
	return n.total, nil
}

// count counts each superblock once, because its bind mounts all show the same counters.
func (n *NFS) count(now time.Time) {
	n.identify()
	known := make(map[string]nfsMount, len(n.listed))
	for _, m := range n.listed {
		id, ok := n.superblocks[string(m.point)]
		if !ok {
			id = string(m.source)
		}
		if _, again := known[id]; again {
			continue
		}
		if last, ok := n.known[id]; ok && m.ageSec >= last.ageSec {
			n.total.Advance(last.bytes, m.bytes)
		} else if !n.read.IsZero() && float64(m.ageSec) <= now.Sub(n.read).Seconds()+1 {
			n.total.Advance(kernelfile.Transfer{}, m.bytes) // mounted since the last reading, as by an automounter
		}
		known[id], n.seen = m, true
	}
	n.known = known
}

// identify reads mountinfo, which alone tells superblocks apart, if the mounts have changed.
func (n *NFS) identify() {
	var headings []byte
	for _, m := range n.listed {
		headings = append(append(append(headings, m.source...), m.point...), '\n')
	}
	if bytes.Equal(headings, n.headings) {
		return
	}
	n.headings, n.superblocks = headings, map[string]string{}
	var buffer kernelfile.Buffer
	text, _ := buffer.ReadPath(n.fs.path("proc/self/mountinfo")) // without it, one export is one superblock
	for line := range bytes.Lines(text) {
		place, kind, _ := bytes.Cut(line, []byte(" - "))
		if fields := bytes.Fields(place); len(fields) >= 5 && isNFS(kind) {
			n.superblocks[string(fields[4])] = string(fields[2])
		}
	}
}

// Close releases the file.
func (n *NFS) Close() { n.file.Close() }

func isNFS(text []byte) bool {
	kind, _ := kernelfile.Field(text)
	return string(kind) == "nfs" || string(kind) == "nfs4"
}

// parseMountStats appends the mounts whose headings read "device SOURCE mounted
// on POINT with fstype nfs" and that have a line of bytes.
func parseMountStats(text []byte, mounts []nfsMount) []nfsMount {
	var m nfsMount
	for line := range bytes.Lines(text) {
		switch key, rest := kernelfile.Field(line); string(key) {
		case "device", "no": // "no device mounted on"
			m = nfsMount{}
			if place, kind, _ := bytes.Cut(rest, []byte(" with fstype ")); isNFS(kind) {
				m.source, m.point, _ = bytes.Cut(place, []byte(" mounted on "))
			}
		case "age:":
			m.ageSec, _ = kernelfile.Uint(rest)
		case "bytes:":
			// The first four are what programs asked for, which the cache may have served.
			var column [6]uint64
			if m.point != nil && kernelfile.Uints(rest, column[:]) == len(column) {
				m.bytes = kernelfile.Transfer{ReadBytes: column[4], WriteBytes: column[5]}
				mounts = append(mounts, m)
			}
		}
	}
	return mounts
}
