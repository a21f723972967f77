package compare

import (
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	keyTime       = "duration_sec"
	keyCPUTime    = "cpu_core_seconds"
	keyBookingPct = "cpu_booking_used_pct"
	keyEfficiency = "cpu_efficiency_pct_avg"
	keyWorking    = "mem_working_peak_bytes_max_node"
	keyMemory     = "mem_peak_bytes_max_node"
	keyGPUBusy    = "gpu_util_pct_avg"
	keyGPUWork    = "gpu_sm_active_pct_avg"
	keyGPUMemory  = "gpu_mem_used_peak_bytes"
	keyRead       = "io_read_bytes"
	keyWritten    = "io_write_bytes"
	keyCPUEnergy  = "cpu_energy_joules"
	keyGPUEnergy  = "gpu_energy_joules"
	keySU         = "su"
	keyIdleSU     = "idle_su"
)

// values are one side's figures, by key.
type values map[string]*float64

type measure struct {
	key, label string
	spell      func(float64) string
	percentage bool
}

// measures are in the order that they are shown.
func measures() []measure {
	bytes := func(x float64) string { return human.Bytes(uint64(x)) }
	return []measure{
		{keyTime, "Time", human.Seconds, false},
		{keyCPUTime, "CPU time", human.CoreTime, false},
		{keyBookingPct, "CPU booking used", human.Percent, true},
		{keyEfficiency, "CPU efficiency", human.Percent, true},
		{keyWorking, "Memory peak", bytes, false},
		{keyMemory, "Memory, with cache", bytes, false},
		{keyGPUBusy, "GPU busy", human.Percent, true},
		{keyGPUWork, "GPU SMs active", human.Percent, true},
		{keyGPUMemory, "GPU memory peak", bytes, false},
		{keyRead, "Read", bytes, false},
		{keyWritten, "Written", bytes, false},
		{keyCPUEnergy, "Nodes' CPU energy", energy, false},
		{keyGPUEnergy, "GPU energy", energy, false},
		{keySU, "Cost", billing.SU, false},
		{keyIdleSU, "Cost of idleness", billing.SU, false},
	}
}

func energy(joules float64) string {
	if wattHours := joules / 3600; wattHours < 1000 {
		return human.Number(wattHours) + " Wh"
	}
	return human.Number(joules/3.6e6) + " kWh"
}

func jobFigures(m *schema.Merged) values {
	if m.NumNodesReporting == 0 {
		return nil
	}
	v := values{
		keyTime: &m.DurationSec, keyBookingPct: m.CPUBookingUsedPct, keyWorking: metric.Float(m.MemWorkingPeakBytesMaxNode),
		keyGPUBusy:   metric.GPUBusyPct(m),
		keyGPUWork:   metric.GPUWorkPct(m),
		keyCPUEnergy: m.CPUEnergyJoules, keyGPUEnergy: m.GPUEnergyJoules,
	}
	if m.CPUScope != "" {
		v[keyCPUTime], v[keyEfficiency] = &m.CPUCoreSeconds, &m.CPUEfficiencyPctAvg
	}
	if m.MemScope != "" && m.MemPeakBytesMaxNode > 0 {
		v[keyMemory] = metric.Float(&m.MemPeakBytesMaxNode)
	}
	if m.IOReadSyscallBytes != nil || m.IOReadBytesTotal+m.IOWriteBytesTotal > 0 { // else they are placeholders
		v[keyRead], v[keyWritten] = metric.Float(&m.IOReadBytesTotal), metric.Float(&m.IOWriteBytesTotal)
	} else {
		v[keyRead], v[keyWritten] = metric.Float(m.CgroupIOReadBytesTotal), metric.Float(m.CgroupIOWriteBytesTotal)
	}
	for i := range m.GPUs {
		v[keyGPUMemory] = opt.Max(v[keyGPUMemory], metric.Float(m.GPUs[i].MemUsedPeakBytes))
	}
	if m.Cost != nil {
		v[keySU], v[keyIdleSU] = &m.Cost.SU, m.Cost.IdleSU
	}
	return v
}

// stretchFigures adds stretches up: a name can come more than once.
func stretchFigures(stretches ...schema.Stretch) values {
	v := values{}
	var allowed *float64
	var busy, work weighted
	for _, s := range stretches {
		for key, x := range (values{
			keyTime: &s.DurationSec, keyCPUTime: s.CPUCoreSeconds, keyCPUEnergy: s.CPUEnergyJoules, keyGPUEnergy: s.GPUEnergyJoules,
			keyRead: metric.Float(s.IOReadBytes), keyWritten: metric.Float(s.IOWriteBytes),
		}) {
			v[key] = opt.Sum(v[key], x)
		}
		for key, x := range map[string]*uint64{keyWorking: s.MemWorkingPeakBytesMaxNode, keyMemory: s.MemPeakBytesMaxNode, keyGPUMemory: s.GPUMemUsedPeakBytes} {
			v[key] = opt.Max(v[key], metric.Float(x))
		}
		allowed = opt.Sum(allowed, s.CPUAllowedCoreSeconds)
		busy.add(s.GPUUtilPctAvg, s.GPUMeasuredSec)
		work.add(s.GPUSMActivePctAvg, s.GPUMeasuredSec)
	}
	if used := v[keyCPUTime]; used != nil && allowed != nil && *allowed > 0 {
		v[keyEfficiency] = new(100 * *used / *allowed)
	}
	v[keyGPUBusy], v[keyGPUWork] = busy.mean(), work.mean()
	return v
}

type weighted struct{ sum, weight float64 }

func (w *weighted) add(x, weight *float64) {
	if x != nil && weight != nil {
		w.sum, w.weight = w.sum+*x**weight, w.weight+*weight
	}
}

func (w weighted) mean() *float64 {
	if w.weight <= 0 {
		return nil
	}
	return new(w.sum / w.weight)
}
