package sampler

import (
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/sysfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// deviceMeter measures the whole node, from sources that ask firmware or
// another CPU, or take a lock that a sick mount can hold.
type deviceMeter struct {
	fabric      remote[sysfs.FabricUse]
	lustre, nfs remote[kernelfile.Transfer]
	energy      remote[sysfs.EnergyUse]
	temperature remote[float64]

	ports       []schema.FabricPort
	portsAreNew bool
}

func (m *deviceMeter) open(s *Sampler) {
	fs := sysfs.FS(s.config.Sysroot)
	m.fabric = remote[sysfs.FabricUse]{
		name: schema.SourceInfiniBand, path: "/sys/class/infiniband", doubt: func(u sysfs.FabricUse) string { return u.Doubt },
	}
	m.fabric.open(s, func() (device[sysfs.FabricUse], error) { return fs.OpenFabric() })

	m.lustre = remote[kernelfile.Transfer]{name: schema.SourceLustre}
	m.lustre.open(s, func() (device[kernelfile.Transfer], error) {
		lustre := fs.OpenLustre()
		m.lustre.path = lustre.Path()
		return lustre, nil
	})

	m.nfs = remote[kernelfile.Transfer]{name: schema.SourceNFS, path: "/proc/self/mountstats"}
	m.nfs.open(s, func() (device[kernelfile.Transfer], error) {
		nfs, err := s.fs().OpenNFS()
		if err != nil {
			return nil, withoutProc(err)
		}
		return nfs, nil
	})

	m.energy = remote[sysfs.EnergyUse]{
		name: schema.SourceEnergy, path: "/sys/class/powercap", doubt: func(u sysfs.EnergyUse) string { return u.Doubt },
	}
	m.energy.open(s, func() (device[sysfs.EnergyUse], error) { return fs.OpenEnergy() })

	// Reading a sensor interrupts a CPU of its package.
	m.temperature = remote[float64]{name: schema.SourceTemperature, rest: 4500 * time.Millisecond}
	m.temperature.open(s, func() (device[float64], error) {
		thermometer, err := fs.OpenThermometer()
		if err == nil {
			m.temperature.path = thermometer.Path()
		}
		return thermometer, err
	})
	m.fill(s, &schema.Sample{}, true)
}

// fill asks all before it waits for any, so that the waits overlap.
func (m *deviceMeter) fill(s *Sampler, sample *schema.Sample, exact bool) {
	m.fabric.ask(s, exact)
	m.lustre.ask(s, exact)
	m.nfs.ask(s, exact)
	m.energy.ask(s, exact)
	m.temperature.ask(s, exact)
	patience := s.tickPatience
	if exact {
		patience = s.edgePatience
	}
	fabric, _ := m.fabric.await(s, patience) // errors can be known where bytes are not
	sample.IBRecvBytesTotal, sample.IBSentBytesTotal, sample.IBErrorsTotal = fabric.RecvBytes, fabric.SentBytes, fabric.Errors
	if bytes, ok := m.lustre.await(s, patience); ok {
		sample.LustreReadBytesTotal, sample.LustreWriteBytesTotal = new(bytes.ReadBytes), new(bytes.WriteBytes)
	}
	if bytes, ok := m.nfs.await(s, patience); ok {
		sample.NFSReadBytesTotal, sample.NFSWriteBytesTotal = new(bytes.ReadBytes), new(bytes.WriteBytes)
	}
	if use, ok := m.energy.await(s, patience); ok {
		joules := func(micro uint64) *float64 { return new(metric.Round(float64(micro)/1e6, 3)) }
		if sample.CPUEnergyJoules = joules(use.Microjoules); use.DRAMMicrojoules != nil {
			sample.DRAMEnergyJoules = joules(*use.DRAMMicrojoules)
		}
	}
	if degrees, ok := m.temperature.await(s, patience); ok {
		sample.CPUTempC = new(metric.Round(degrees, 1))
	}
}

// fabricEvent gives the ports after each thorough reading but a mark's, which
// then waits for the next tick.
func (m *deviceMeter) fabricEvent(s *Sampler, occasion Occasion) *schema.Fabric {
	if m.fabric.news != nil {
		m.ports, m.fabric.news, m.portsAreNew = m.fabric.news.Ports, nil, true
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
