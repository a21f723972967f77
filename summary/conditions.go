package summary

import (
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// conditionID names a condition. Several share a kind of warning.
type conditionID int

const (
	memoryFull conditionID = iota
	memoryFullWithCache
	diskFull
	stolen
	oomKilled
	swapping
	pressure
	gpuThrottled
	gpuXID
	gpuECC
	gpuBroken
	fabricErrors
	fabricDown
	clockStepped
	clockDiffers
	loggerPaused
	loggerStopped
)

const sustainedSec = 30

// condition gives each condition's unit and wording.
func (id conditionID) condition() condition {
	level := func(kind string, leastSec float64, say func(*episode) string) condition {
		return condition{kind: kind, unit: "pct", leastSec: leastSec, say: say}
	}
	count := func(kind string, say func(*episode) string) condition {
		return condition{kind: kind, unit: "count", sums: true, say: say}
	}
	switch id {
	case memoryFull:
		return level(schema.WarningMemory, 0, func(e *episode) string { return "working memory reached " + e.percent() + " of the limit" })
	case memoryFullWithCache:
		return level(schema.WarningMemory, 0, func(e *episode) string {
			return "memory reached " + e.percent() + " of the limit; this log cannot tell page cache apart, so it may be harmless"
		})
	case diskFull:
		return level(schema.WarningDisk, 0, func(e *episode) string { return "the file system of " + e.subject + " was " + e.percent() + " full" })
	case stolen: // in a shorter time, one tick of the kernel's clock is a large share
		return level(schema.WarningSteal, 0.45, func(e *episode) string { return "the hypervisor took up to " + e.percent() + " of the node's CPU time" })
	case oomKilled:
		return count(schema.WarningOOM, func(e *episode) string {
			if e.subject != "" {
				return e.count("OOM kill") + ", most likely of " + e.subject + ": the job ran out of memory"
			}
			return e.count("OOM kill") + ": the job ran out of memory"
		})
	case swapping:
		return condition{kind: schema.WarningSwap, unit: "bytes", say: func(e *episode) string {
			return "up to " + human.Bytes(uint64(e.peak)) + " of the job was in swap"
		}}
	case pressure:
		return level(schema.WarningPressure, sustainedSec, func(e *episode) string {
			return "tasks waited for " + strings.NewReplacer("cpu", "a CPU", "io", "I/O").Replace(e.subject) + " up to " + e.percent() + " of the time"
		})
	case gpuThrottled:
		return condition{kind: schema.WarningGPU, unit: "sec", sums: true, say: func(e *episode) string {
			return "a GPU was throttled for " + human.Seconds(e.peak) + " (" + e.list() + ")"
		}}
	case gpuXID:
		return count(schema.WarningGPU, func(e *episode) string { return "the GPU driver reported XID " + e.list() })
	case gpuECC:
		return count(schema.WarningGPU, func(e *episode) string {
			return "a GPU had " + e.count("uncorrected ECC error") + "; its results may be wrong"
		})
	case gpuBroken:
		return condition{kind: schema.WarningGPU, unit: "count", say: func(e *episode) string { return "a GPU needs the site's attention: " + e.list() }}
	case fabricErrors:
		return count(schema.WarningFabric, func(e *episode) string { return "the node's fabric ports counted " + e.count("error") })
	case fabricDown:
		return condition{kind: schema.WarningFabric, unit: "count", say: func(e *episode) string { return "the port " + e.subject + " went " + e.list() }}
	case clockStepped:
		return condition{kind: schema.WarningClock, unit: "sec", say: func(e *episode) string {
			return "the node's clock was stepped by " + human.Seconds(e.peak) + "; the summary's times leave the step out"
		}}
	case clockDiffers:
		return condition{kind: schema.WarningClock, unit: "sec", say: func(e *episode) string {
			return "the node's clock differs from the first node's by about " + human.Seconds(e.peak) + "; peaks over nodes may be off"
		}}
	case loggerPaused:
		return condition{kind: schema.WarningSilent, unit: "sec", say: func(e *episode) string {
			return "no sample for " + human.Seconds(e.peak) + ": lines were lost, or the job was suspended; that time counts as elapsed"
		}}
	}
	return condition{kind: schema.WarningSilent, unit: "sec", say: func(e *episode) string {
		return "the log stops " + human.Seconds(e.peak) + " before the other nodes' do; what ran here since is in no total"
	}}
}

func (e *episode) percent() string { return human.Percent(e.peak) }

func (e *episode) count(noun string) string { return human.Count(uint64(e.peak), noun) }

func (e *episode) list() string { return strings.Join(e.details, ", ") }
