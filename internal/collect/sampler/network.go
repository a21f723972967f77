package sampler

import (
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/schema"
)

const networkPath = "/proc/net/dev"

// networkMeter measures the whole node: the kernel keeps no count for a cgroup.
type networkMeter struct {
	reader *procfs.Network // nil if not measured
	last   procfs.Traffic
}

func (m *networkMeter) open(s *Sampler) {
	if !s.enabled(schema.SourceNetwork) {
		return
	}
	reader, err := s.fs().OpenNetwork()
	if err != nil {
		reader.Close()
		s.sources.unavailable(schema.SourceNetwork, withoutProc(err).Error())
		return
	}
	m.reader = reader
	s.sources.ofNode(schema.SourceNetwork, networkPath, "", nil)
}

func (m *networkMeter) fill(s *Sampler, sample *schema.Sample) {
	if m.reader == nil {
		return
	}
	now, err := m.reader.Read()
	if s.sources.ofNode(schema.SourceNetwork, networkPath, "", err); err != nil {
		return
	}
	sample.NetRecvBytes, sample.NetRecvBytesTotal = now.RecvBytes-m.last.RecvBytes, &now.RecvBytes
	sample.NetSentBytes, sample.NetSentBytesTotal = now.SentBytes-m.last.SentBytes, &now.SentBytes
	sample.NetRecvPackets, sample.NetRecvPacketsTotal = now.RecvPackets-m.last.RecvPackets, &now.RecvPackets
	sample.NetSentPackets, sample.NetSentPacketsTotal = now.SentPackets-m.last.SentPackets, &now.SentPackets
	m.last = now
}

func (m *networkMeter) close() {
	if m.reader != nil {
		m.reader.Close()
	}
}
