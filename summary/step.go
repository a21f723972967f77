package summary

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// step is what one sample adds to its segment. After lost lines, that is more than its own window.
type step struct {
	*schema.Sample
	gpus    []schema.GPU
	seconds float64
	gap     float64 // since the sample before; logger-rs's lost lines are in this, and not in seconds
	amounts amounts
}

func (s *step) start() float64 { return s.T - s.seconds }

// stepTo returns what a sample added to a segment that stood at before, at the time last.
func (s *segment) stepTo(sample *schema.Sample, before *usage, last float64) step {
	st := step{Sample: sample, gpus: logfile.GPUs(sample), seconds: s.duration - before.duration}
	inherited := metric.Inherited(sample)
	if st.gap = st.seconds; inherited {
		st.gap = sample.T - last
	}
	if metric.CPUPct(sample) != nil {
		st.amounts.add(cpuUsed, max(s.CPUCoreSeconds-before.CPUCoreSeconds, 0))
		st.amounts.add(cpuAllowed, st.seconds*float64(len(s.start.AllowedCPUs)))
	}
	if inherited && s.CgroupIOReadBytesTotal != nil && s.IOReadBytesTotal+s.IOWriteBytesTotal == 0 { // then placeholders
		addRise(&st.amounts, storageRead, before.CgroupIOReadBytesTotal, s.CgroupIOReadBytesTotal)
		addRise(&st.amounts, storageWritten, before.CgroupIOWriteBytesTotal, s.CgroupIOWriteBytesTotal)
	} else if sample.IOReadSyscallBytes != nil || inherited {
		st.amounts.add(storageRead, float64(s.IOReadBytesTotal-before.IOReadBytesTotal))
		st.amounts.add(storageWritten, float64(s.IOWriteBytesTotal-before.IOWriteBytesTotal))
	}
	addRise(&st.amounts, callsRead, before.IOReadSyscallBytes, s.IOReadSyscallBytes)
	addRise(&st.amounts, callsWritten, before.IOWriteSyscallBytes, s.IOWriteSyscallBytes)
	addRise(&st.amounts, cpuEnergy, before.CPUEnergyJoules, s.CPUEnergyJoules)
	addRise(&st.amounts, gpuEnergy, before.GPUEnergyJoules, s.GPUEnergyJoules)
	if len(st.gpus) > 0 {
		st.amounts.add(gpuSeconds, st.seconds*float64(len(st.gpus)))
	}
	return st
}

func addRise[N uint64 | float64](a *amounts, kind int, from, to *N) {
	if to != nil {
		a.add(kind, rise(from, to))
	}
}

// rise is for the counters of a usage, which never fall.
func rise[N uint64 | float64](from, to *N) float64 {
	return float64(opt.Value(to) - opt.Value(from))
}
