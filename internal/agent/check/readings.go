package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sysfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Reading is one of our values beside what the driver gave, for comparing with the vendor's tool.
type Reading struct {
	Device string `json:"device,omitempty"`
	Key    string `json:"key"`
	// Value has its unit. A counter is as the driver has it, with no baseline taken off.
	Value string   `json:"value"`
	Raw   []string `json:"raw"`
}

const noValue = "n/a"

func gpuReadings(gpus []wire.GPU) (all []Reading) {
	for _, gpu := range gpus {
		device := human.Join(" ", "GPU "+strconv.Itoa(gpu.Index), gpu.Bus, gpu.UUID)
		add := func(key, rawKey, value string) {
			r := Reading{Device: device, Key: key, Value: value}
			for _, raw := range gpu.Raw {
				if slices.Contains(strings.Split(raw.Key, ", "), rawKey) {
					r.Raw = append(r.Raw, raw.From+" = "+raw.Value)
				}
			}
			if r.Raw != nil {
				all = append(all, r)
			}
		}
		for _, m := range metric.All() {
			if m.Scope == metric.OfGPU {
				add(m.Key, m.Key, inToolsUnits(metric.Optional(m.GPU(&gpu.GPU)), m.Unit))
			}
		}
		if gpu.Millijoules != nil {
			add(metric.GPUCardEnergy.Metric().Key, wire.EnergyCounter, inToolsUnits(new(float64(*gpu.Millijoules)/1000), metric.Joules))
		}
		add("throttle_reasons", "throttle_reasons", cmp.Or(strings.Join(gpu.ThrottleReasons, ","), "none"))
	}
	return all
}

// inToolsUnits gives memory in MiB, as nvidia-smi and amd-smi do.
func inToolsUnits(x *float64, unit metric.Unit) string {
	switch {
	case x == nil:
		return noValue
	case unit == metric.Bytes:
		return fmt.Sprintf("%.0f MiB", *x/(1<<20))
	}
	short := map[metric.Unit]string{metric.Percent: "%", metric.Watts: "W", metric.Joules: "J", metric.Celsius: "C"}[unit]
	return strconv.FormatFloat(*x, 'f', -1, 64) + " " + cmp.Or(short, string(unit))
}

// withReadings adds the raw counters of a Cray's source that works.
func withReadings(c Check, fs sysfs.FS) Check {
	switch {
	case c.Status != OK:
	case c.Name == schema.SourceEnergy:
		c.Readings = counterReadings(fs.RawCrayEnergy, "J")
	case c.Name == schema.SourceInfiniBand:
		c.Readings = counterReadings(fs.RawSlingshot, "B")
	}
	return c
}

// counterReadings returns nil if the files do not answer.
func counterReadings(read func() []sysfs.RawCounter, unit string) (all []Reading) {
	counters := make(chan []sysfs.RawCounter, 1)
	if !timeout.Run(timeout.CheckDir, func() { counters <- read() }) {
		return nil
	}
	for _, c := range <-counters {
		r := Reading{Key: c.Key, Value: noValue, Raw: []string{c.File + " = " + c.Text}}
		if c.Value != nil {
			r.Value = fmt.Sprint(*c.Value, " ", unit)
		}
		all = append(all, r)
	}
	return all
}

func writeReadings(w *strings.Builder, readings []Reading) {
	const indent = "           "
	var lines strings.Builder
	device := ""
	for _, r := range readings {
		if r.Device != device {
			device = r.Device
			fmt.Fprintln(&lines, indent[2:]+human.Text(device))
		}
		fmt.Fprintf(&lines, "%s%s\t%s\t%s\n", indent, r.Key, r.Value, human.Text(strings.Join(r.Raw, "; ")))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, _ = table.Write([]byte(lines.String())) // it writes to memory
	_ = table.Flush()
}
