package sampler

import (
	"github.com/jobmon/jobmon/internal/proc"
	"github.com/jobmon/jobmon/schema"
)

// networkMeter measures the whole node: the kernel keeps no count for a cgroup.
type networkMeter struct {
	reader *proc.Network // nil if not measured
	last   proc.Traffic
}

func (m *networkMeter) open(s *Sampler) {
	if !s.enabled(schema.SourceNetwork) {
		return
	}
	reader, err := s.fs().OpenNetwork()
	if err != nil {
		reader.Close()
		s.sources.unavailable(schema.SourceNetwork, err.Error())
		return
	}
	m.reader = reader
	m.describe(s, nil)
}

func (m *networkMeter) describe(s *Sampler, err error) {
	source := schema.Source{Name: schema.SourceNetwork, Status: schema.StatusOK, Scope: schema.ScopeNode, Path: "/proc/net/dev"}
	if err != nil {
		source.Status, source.Reason = schema.StatusFailed, err.Error()
	}
	s.sources.set(source)
}

func (m *networkMeter) fill(s *Sampler, sample *schema.Sample) {
	if m.reader == nil {
		return
	}
	now, err := m.reader.Read()
	if m.describe(s, err); err != nil {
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
