package summary

import (
	"math"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The amounts that a part of a job takes its share of.
const (
	cpuUsed = iota
	cpuAllowed
	storageRead
	storageWritten
	callsRead
	callsWritten
	cpuEnergy
	gpuEnergy
	gpuSeconds
	amountKinds
)

// amounts are kept by value: there is a set of them for every sample.
type amounts [amountKinds]struct {
	value    float64
	measured bool
}

func (a *amounts) add(kind int, value float64) {
	a[kind].value += value
	a[kind].measured = true
}

func addKnown[N uint64 | float64](a *amounts, kind int, value *N) {
	if value != nil {
		a.add(kind, float64(*value))
	}
}

func (a *amounts) seconds(kind int) *float64 {
	if !a[kind].measured {
		return nil
	}
	return new(metric.Round(a[kind].value, 6))
}

func (a *amounts) bytes(kind int) *uint64 {
	if !a[kind].measured {
		return nil
	}
	return new(uint64(math.Round(a[kind].value)))
}

// step is a window as the parts of a job share it out. After lost lines it is longer than its sample's own.
type step struct {
	*schema.Sample
	gpus    []schema.GPU
	seconds float64
	amounts amounts
}

func (s *step) start() float64 { return s.T - s.seconds }

func stepOf(w *logfile.Window, cpus int) step {
	s := step{Sample: w.Sample, gpus: metric.NamedGPUs(w.Sample), seconds: w.Seconds}
	take := func(kind int, id metric.ID) {
		if increase := w.Increase(id); !math.IsNaN(increase) {
			s.amounts.add(kind, increase)
		}
	}
	take(cpuUsed, metric.CPUTime)
	take(storageRead, metric.StorageRead)
	take(storageWritten, metric.StorageWrite)
	take(callsRead, metric.CallRead)
	take(callsWritten, metric.CallWrite)
	take(cpuEnergy, metric.CPUEnergy)
	take(gpuEnergy, metric.GPUEnergy)
	if s.amounts[cpuUsed].measured {
		s.amounts.add(cpuAllowed, s.seconds*float64(cpus))
	}
	if len(s.gpus) > 0 {
		s.amounts.add(gpuSeconds, s.seconds*float64(len(s.gpus)))
	}
	return s
}

// stretch is the usage in one part of a job, on one node or on many.
type stretch struct {
	start, end, duration       float64
	amounts                    amounts
	memory, working, gpuMemory *uint64
	gpuUtil, gpuWork           mean
}

// add takes a share of a step, from 0 to 1. Memory is read at a step's end, and belongs to that moment.
func (s *stretch) add(from *step, share float64, hasEnd bool) {
	seconds := from.seconds * share
	s.duration += seconds
	for kind, amount := range from.amounts {
		if amount.measured {
			s.amounts.add(kind, amount.value*share)
		}
	}
	for i := range from.gpus {
		s.gpuUtil.add(from.gpus[i].UtilPct, seconds)
		s.gpuWork.add(from.gpus[i].SMActivePct, seconds)
	}
	if !hasEnd {
		return
	}
	raise(&s.working, from.MemWorkingBytes)
	if raise(&s.memory, from.CgroupMemBytes); from.CgroupMemBytes == nil && from.RSSBytesSum > opt.Value(s.memory) {
		s.memory = new(from.RSSBytesSum)
	}
	for i := range from.gpus {
		raise(&s.gpuMemory, from.gpus[i].MemUsedBytes)
	}
}

// extend adds a later stretch of the same node.
func (s *stretch) extend(later *stretch) {
	if later.duration == 0 {
		return
	}
	if s.duration == 0 {
		s.start = later.start
	}
	s.end, s.duration = later.end, s.duration+later.duration
	for kind, amount := range later.amounts {
		if amount.measured {
			s.amounts.add(kind, amount.value)
		}
	}
	raise(&s.memory, later.memory)
	raise(&s.working, later.working)
	raise(&s.gpuMemory, later.gpuMemory)
	s.gpuUtil.add(later.gpuUtil.value(), later.amounts[gpuSeconds].value)
	s.gpuWork.add(later.gpuWork.value(), later.amounts[gpuSeconds].value)
}

// join adds another node's part in the same stretch.
func (s *stretch) join(part *schema.Stretch) {
	if s.start == 0 || part.Start < s.start {
		s.start = part.Start
	}
	s.end, s.duration = max(s.end, part.End), max(s.duration, part.DurationSec)
	addKnown(&s.amounts, cpuUsed, part.CPUCoreSeconds)
	addKnown(&s.amounts, cpuAllowed, part.CPUAllowedCoreSeconds)
	addKnown(&s.amounts, storageRead, part.IOReadBytes)
	addKnown(&s.amounts, storageWritten, part.IOWriteBytes)
	addKnown(&s.amounts, callsRead, part.IOReadSyscallBytes)
	addKnown(&s.amounts, callsWritten, part.IOWriteSyscallBytes)
	addKnown(&s.amounts, cpuEnergy, part.CPUEnergyJoules)
	addKnown(&s.amounts, gpuEnergy, part.GPUEnergyJoules)
	addKnown(&s.amounts, gpuSeconds, part.GPUMeasuredSec)
	raise(&s.memory, part.MemPeakBytesMaxNode)
	raise(&s.working, part.MemWorkingPeakBytesMaxNode)
	raise(&s.gpuMemory, part.GPUMemUsedPeakBytes)
	s.gpuUtil.add(part.GPUUtilPctAvg, opt.Value(part.GPUMeasuredSec))
	s.gpuWork.add(part.GPUSMActivePctAvg, opt.Value(part.GPUMeasuredSec))
}

func (s *stretch) result() schema.Stretch {
	a := &s.amounts
	r := schema.Stretch{
		Start: metric.Round(s.start, 3), End: metric.Round(max(s.start, s.end), 3), DurationSec: metric.Round(s.duration, 3),
		CPUCoreSeconds: a.seconds(cpuUsed), CPUAllowedCoreSeconds: a.seconds(cpuAllowed),
		MemPeakBytesMaxNode: s.memory, MemWorkingPeakBytesMaxNode: s.working,
		GPUMeasuredSec: a.seconds(gpuSeconds), GPUUtilPctAvg: s.gpuUtil.value(), GPUSMActivePctAvg: s.gpuWork.value(),
		GPUMemUsedPeakBytes: s.gpuMemory, CPUEnergyJoules: a.seconds(cpuEnergy), GPUEnergyJoules: a.seconds(gpuEnergy),
		IOReadBytes: a.bytes(storageRead), IOWriteBytes: a.bytes(storageWritten),
		IOReadSyscallBytes: a.bytes(callsRead), IOWriteSyscallBytes: a.bytes(callsWritten),
	}
	if a[cpuAllowed].value > 0 {
		r.CPUEfficiencyPctAvg = new(percent(a[cpuUsed].value, a[cpuAllowed].value))
	}
	return r
}
