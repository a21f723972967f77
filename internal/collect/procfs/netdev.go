package procfs

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// Traffic is bytes and packets through the node's network interfaces.
type Traffic struct{ RecvBytes, RecvPackets, SentBytes, SentPackets uint64 }

// Network reads /proc/net/dev.
type Network struct {
	fs       FS
	file     *kernelfile.File
	buffer   kernelfile.Buffer
	links    map[string]*link
	physical bool // the node has a physical interface
	total    Traffic
}

type link struct {
	physical bool
	last     Traffic
}

// OpenNetwork keeps /proc/net/dev open, and reads its baseline.
func (fs FS) OpenNetwork() (*Network, error) {
	file, err := kernelfile.OpenNonBlocking(fs.path("proc/net/dev"))
	n := &Network{fs: fs, file: file, links: map[string]*link{}}
	if err == nil {
		_, err = n.Read()
	}
	return n, err
}

// Read returns the traffic since the baseline. Bonds, bridges and VLANs repeat
// their ports' bytes, so virtual interfaces count only where there is no
// other, as in a container. Loopback never counts.
func (n *Network) Read() (Traffic, error) {
	text, err := n.buffer.ReadLines(n.file)
	for line := range bytes.Lines(text) {
		name, rest, isLink := bytes.Cut(line, []byte{':'})
		name = bytes.TrimSpace(name)
		var column [10]uint64
		if !isLink || string(name) == "lo" || kernelfile.Uints(rest, column[:]) < len(column) {
			continue
		}
		now := Traffic{RecvBytes: column[0], RecvPackets: column[1], SentBytes: column[8], SentPackets: column[9]}
		l := n.links[string(name)]
		if l == nil {
			l = n.addLink(string(name), now)
		}
		if l.physical == n.physical {
			n.total.RecvBytes += increase(l.last.RecvBytes, now.RecvBytes)
			n.total.RecvPackets += increase(l.last.RecvPackets, now.RecvPackets)
			n.total.SentBytes += increase(l.last.SentBytes, now.SentBytes)
			n.total.SentPackets += increase(l.last.SentPackets, now.SentPackets)
		}
		l.last = now
	}
	return n.total, err
}

func (n *Network) addLink(name string, now Traffic) *link {
	_, err := os.Stat(filepath.Join(n.fs.path("sys/class/net"), name, "device"))
	l := &link{physical: err == nil, last: now}
	n.links[name], n.physical = l, n.physical || l.physical
	return l
}

// Close releases the file.
func (n *Network) Close() { n.file.Close() }

// increase returns how far a counter has gone up, or 0 if it was reset.
func increase(from, to uint64) uint64 { return to - min(to, from) }
