package sampler

import (
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/sysfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// deviceMeter measures the whole node, from sources that can block: they query firmware or another
// CPU, or take a lock that a hung mount can hold.
type deviceMeter struct {
	fabric      asyncDevice[sysfs.FabricUse]
	lustre, nfs asyncDevice[kernelfile.Transfer]
	energy      asyncDevice[sysfs.EnergyUse]
	temperature asyncDevice[float64]

	ports       []schema.FabricPort
	portsAreNew bool
}

func (m *deviceMeter) open(s *Sampler) {
	fs := sysfs.FS(s.config.Sysroot)
	m.fabric = asyncDevice[sysfs.FabricUse]{name: schema.SourceInfiniBand, caveat: func(u sysfs.FabricUse) string { return u.Caveat }}
	m.fabric.open(s, func() (device[sysfs.FabricUse], error) {
		fabric, err := fs.OpenFabric()
		if err == nil {
			m.fabric.path = fabric.Path()
		}
		return fabric, err
	})

	m.lustre = asyncDevice[kernelfile.Transfer]{name: schema.SourceLustre}
	m.lustre.open(s, func() (device[kernelfile.Transfer], error) {
		lustre := fs.OpenLustre()
		m.lustre.path = lustre.Path()
		return lustre, nil
	})

	m.nfs = asyncDevice[kernelfile.Transfer]{name: schema.SourceNFS, path: "/proc/self/mountstats"}
	m.nfs.open(s, func() (device[kernelfile.Transfer], error) {
		nfs, err := s.fs().OpenNFS()
		if err != nil {
			return nil, withoutProc(err)
		}
		return nfs, nil
	})

	m.energy = asyncDevice[sysfs.EnergyUse]{name: schema.SourceEnergy, caveat: func(u sysfs.EnergyUse) string { return u.Caveat }}
	m.energy.open(s, func() (device[sysfs.EnergyUse], error) {
		energy, err := fs.OpenEnergy()
		if err == nil {
			m.energy.path = energy.Path()
		}
		return energy, err
	})

	// Reading a sensor interrupts a CPU of its package.
	m.temperature = asyncDevice[float64]{name: schema.SourceTemperature, minInterval: 4500 * time.Millisecond}
	m.temperature.open(s, func() (device[float64], error) {
		thermometer, err := fs.OpenThermometer()
		if err == nil {
			m.temperature.path = thermometer.Path()
		}
		return thermometer, err
	})
	if err := fs.UnmeasuredFileSystems(); err != nil {
		s.sources.ofNode(schema.SourceOtherFS, "", "", err)
	}
	if err := fs.UnmeasuredFabrics(); err != nil {
		s.sources.ofNode(schema.SourceOtherFabric, "", "", err)
	}
	m.fill(s, &schema.Sample{}, true)
}

func joules(micro *uint64) *float64 {
	if micro == nil {
		return nil
	}
	return new(metric.Round(float64(*micro)/1e6, 3))
}

// fill starts all reads before it waits for any, so that the waits overlap.
func (m *deviceMeter) fill(s *Sampler, sample *schema.Sample, exact bool) {
	m.fabric.startRead(s, exact)
	m.lustre.startRead(s, exact)
	m.nfs.startRead(s, exact)
	m.energy.startRead(s, exact)
	m.temperature.startRead(s, exact)
	timeout := s.tickTimeout
	if exact {
		timeout = s.exactTimeout
	}
	fabric, _ := m.fabric.await(s, timeout) // errors can be known where bytes are not
	sample.IBRecvBytesTotal, sample.IBSentBytesTotal, sample.IBErrorsTotal = fabric.RecvBytes, fabric.SentBytes, fabric.Errors
	if bytes, ok := m.lustre.await(s, timeout); ok {
		sample.LustreReadBytesTotal, sample.LustreWriteBytesTotal = new(bytes.ReadBytes), new(bytes.WriteBytes)
	}
	if bytes, ok := m.nfs.await(s, timeout); ok {
		sample.NFSReadBytesTotal, sample.NFSWriteBytesTotal = new(bytes.ReadBytes), new(bytes.WriteBytes)
	}
	if use, ok := m.energy.await(s, timeout); ok {
		sample.CPUEnergyJoules, sample.DRAMEnergyJoules = joules(use.CPU), joules(use.DRAM)
		sample.NodeEnergyJoules, sample.NodeAccelEnergyJoules = joules(use.Node), joules(use.Accelerators)
	}
	if degrees, ok := m.temperature.await(s, timeout); ok {
		sample.CPUTempC = new(metric.Round(degrees, 1))
	}
}

// fabricEvent returns the ports' states after each thorough reading. After a mark's reading, the event
// is delayed until the next tick.
func (m *deviceMeter) fabricEvent(s *Sampler, occasion Occasion) *schema.Fabric {
	if m.fabric.unlogged != nil {
		m.ports, m.fabric.unlogged, m.portsAreNew = m.fabric.unlogged.Ports, nil, true
	}
	if m.ports == nil || occasion == Mark || occasion == Tick && !m.portsAreNew {
		return nil
	}
	m.portsAreNew = false
	return &schema.Fabric{Event: schema.EventFabric, T: UnixSeconds(s.now), Ports: m.ports}
}

func (m *deviceMeter) close() {
	m.fabric.close()
	m.lustre.close()
	m.nfs.close()
	m.energy.close()
	m.temperature.close()
}
