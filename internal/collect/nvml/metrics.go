//go:build cgo

package nvml

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// read takes one reading. A MIG instance gets its card's clock and temperatures, and gets the card's
// power only if it represents the card.
func (d *device) read(representsCard bool) wire.GPU {
	d.fatal, d.raw = nvml.SUCCESS, nil // a card can come back
	g := wire.GPU{GPU: schema.GPU{GPUIdentity: d.identity}}
	if d.isMIG() {
		d.gaps.Note("util_pct, mem_busy_pct", "a MIG instance has none")
	} else if busy := query(d, "util_pct, mem_busy_pct", "nvmlDeviceGetUtilizationRates", d.own.GetUtilizationRates); busy != nil {
		g.UtilPct, g.MemBusyPct = d.valid("util_pct", percent(float64(busy.Gpu))), d.valid("mem_busy_pct", percent(float64(busy.Memory)))
	}
	g.MemUsedBytes, g.MemTotalBytes = d.memory()
	g.SMClockMHz = d.scaled(1, "sm_clock_mhz", "nvmlDeviceGetClockInfo", func() (uint32, nvml.Return) {
		return d.card.GetClockInfo(nvml.CLOCK_SM)
	})
	g.TempC, g.MemTempC = d.temperature(), d.memoryTemperature()
	g.ThrottleReasons = d.throttleReasons()
	if representsCard {
		g.PowerWatts = d.scaled(1000, "power_watts", "nvmlDeviceGetPowerUsage", d.card.GetPowerUsage)
		g.PowerLimitWatts = d.powerLimit()
		g.Millijoules = query(d, wire.EnergyCounter, "nvmlDeviceGetTotalEnergyConsumption", d.card.GetTotalEnergyConsumption)
	}
	g.GPUWork = d.work()
	g.Priming, g.Raw = d.profile.samples == 1, d.raw
	if d.fatal == nvml.ERROR_GPU_IS_LOST {
		return wire.GPU{GPU: schema.GPU{GPUIdentity: d.identity}, Lost: true}
	}
	return g
}

// memory prefers the newer call, which like nvidia-smi leaves out what the driver reserves.
func (d *device) memory() (used, total *uint64) {
	const field = "mem_used_bytes, mem_total_bytes"
	var memory nvml.Memory
	if d.has("nvmlDeviceGetMemoryInfo_v2") {
		if newer, answer := d.own.GetMemoryInfo_v2(); answer == nvml.SUCCESS {
			memory = nvml.Memory{Total: newer.Total, Used: newer.Used}
			d.noteRaw(field, "nvmlDeviceGetMemoryInfo_v2", fmt.Sprintf("{Total:%d Reserved:%d Used:%d}", newer.Total, newer.Reserved, newer.Used))
		}
	}
	if memory.Total == 0 {
		older := query(d, field, "nvmlDeviceGetMemoryInfo", d.own.GetMemoryInfo)
		if older == nil {
			return nil, nil
		}
		memory = *older
	}
	// A chip that shares the host's memory may answer with zeros, or with -1.
	if memory.Total == 0 || memory.Total == math.MaxUint64 || memory.Used > memory.Total {
		d.succeeded(field, nvml.ERROR_NOT_SUPPORTED)
		return nil, nil
	}
	if d.identity.MemKind == schema.GPUMemNUMA {
		return d.allocated(), &memory.Total
	}
	return &memory.Used, &memory.Total
}

// allocated adds up the memory of the GPU's processes. Where the kernel manages a GPU's memory, the
// card's own count includes what earlier processes left behind, and pages that the host has taken.
func (d *device) allocated() *uint64 {
	const field = "mem_used_bytes"
	processes := query(d, field, "nvmlDeviceGetComputeRunningProcesses_v3", d.own.GetComputeRunningProcesses)
	if processes == nil {
		return nil
	}
	var sum uint64
	for _, p := range *processes {
		if p.UsedGpuMemory == math.MaxUint64 {
			d.valid(field, nil)
			return nil
		}
		sum += p.UsedGpuMemory
	}
	return &sum
}

// powerLimit prefers the limit that is enforced, which may be under the one that was set.
func (d *device) powerLimit() *float64 {
	symbol, call := withFallback(d, "nvmlDeviceGetEnforcedPowerLimit", d.card.GetEnforcedPowerLimit,
		"nvmlDeviceGetPowerManagementLimit", d.card.GetPowerManagementLimit)
	return d.scaled(1000, "power_limit_watts", symbol, call)
}

func (d *device) temperature() *float64 {
	older := func() (uint32, nvml.Return) { return d.card.GetTemperature(nvml.TEMPERATURE_GPU) }
	newer := func() (uint32, nvml.Return) {
		reading, answer := d.card.GetTemperatureV().V1()
		return uint32(max(reading.Temperature, -1)), answer
	}
	symbol, call := withFallback(d, "nvmlDeviceGetTemperature", older, "nvmlDeviceGetTemperatureV", newer)
	return d.scaled(1, "temp_c", symbol, call)
}

func (d *device) memoryTemperature() *float64 {
	const field = "mem_temp_c"
	fields := []nvml.FieldValue{{FieldId: nvml.FI_DEV_MEMORY_TEMP}}
	if !d.canCall(field, "nvmlDeviceGetFieldValues") || !d.succeeded(field, d.card.GetFieldValues(fields)) || !d.succeeded(field, nvml.Return(fields[0].NvmlReturn)) {
		return nil
	}
	if degrees := valueOf(fields[0]); degrees > 0 {
		d.noteRaw(field, "NVML_FI_DEV_MEMORY_TEMP", degrees)
		return new(float64(degrees))
	}
	d.succeeded(field, nvml.ERROR_NOT_SUPPORTED) // memory with no sensor can read 0
	return nil
}

// valueOf reads the member of the C union that is in use. None that we ask for can be negative.
func valueOf(f nvml.FieldValue) uint64 {
	switch nvml.ValueType(f.ValueType) {
	case nvml.VALUE_TYPE_DOUBLE:
		return uint64(max(math.Float64frombits(binary.NativeEndian.Uint64(f.Value[:])), 0))
	case nvml.VALUE_TYPE_UNSIGNED_INT, nvml.VALUE_TYPE_SIGNED_INT:
		return uint64(binary.NativeEndian.Uint32(f.Value[:]))
	case nvml.VALUE_TYPE_UNSIGNED_SHORT:
		return uint64(binary.NativeEndian.Uint16(f.Value[:]))
	}
	return binary.NativeEndian.Uint64(f.Value[:])
}

func (d *device) throttleReasons() (reasons []string) {
	symbol, call := withFallback(d, "nvmlDeviceGetCurrentClocksEventReasons", d.card.GetCurrentClocksEventReasons,
		"nvmlDeviceGetCurrentClocksThrottleReasons", d.card.GetCurrentClocksThrottleReasons) // before driver 535
	bits := query(d, "throttle_reasons", symbol, call)
	if bits == nil {
		return nil
	}
	// The general bit for a hardware slowdown comes with the two that give its cause.
	if *bits&(nvml.ClocksThrottleReasonHwThermalSlowdown|nvml.ClocksThrottleReasonHwPowerBrakeSlowdown) != 0 {
		*bits &^= nvml.ClocksThrottleReasonHwSlowdown
	}
	for _, r := range []struct {
		name string
		bits uint64
	}{
		{schema.ThrottlePowerCap, nvml.ClocksEventReasonSwPowerCap},
		{schema.ThrottleThermal, nvml.ClocksEventReasonSwThermalSlowdown | nvml.ClocksThrottleReasonHwThermalSlowdown},
		{schema.ThrottlePowerBrake, nvml.ClocksThrottleReasonHwPowerBrakeSlowdown},
		{schema.ThrottleHardware, nvml.ClocksThrottleReasonHwSlowdown},
	} {
		if *bits&r.bits != 0 {
			reasons = append(reasons, r.name)
		}
	}
	return reasons
}

func (d *device) scaled(divisor float64, field, symbol string, call func() (uint32, nvml.Return)) *float64 {
	switch n := query(d, field, symbol, call); {
	case n == nil:
		return nil
	case *n == math.MaxUint32: // NVML's "not available"
		return d.valid(field, nil)
	default:
		return new(float64(*n) / divisor)
	}
}

// valid records a value that is missing although its call succeeded.
func (d *device) valid(field string, value *float64) *float64 {
	if value == nil {
		d.gaps.Note(field, "the driver gave no valid value")
	}
	return value
}

// percent returns nil for what is not a percentage, such as NaN, and clamps a value slightly over 100.
func percent(x float64) *float64 {
	if x >= 0 && x <= 110 {
		return new(math.Round(min(x, 100)*100) / 100)
	}
	return nil
}
