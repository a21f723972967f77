package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const needsProbe = "install a jobmon-probe of this release, built with cgo, beside jobmon"

// checkProbes asks real probes, so that the answer is the logger's own.
func checkProbes(config probe.Config) []Check {
	sources, gpus, series := probe.Try(config)
	return []Check{
		checkGPUs(sources[schema.SourceGPU], gpus, config),
		checkEndpoint(sources[schema.SourceDCGM], config.DCGM, "how hard GPUs older than Hopper work", "activity metrics",
			"start a dcgm-exporter on this node, with its DCGM_FI_PROF_ counters"),
		checkEndpoint(sources[schema.SourceScrape], config.Scrape, "the application's metrics", fmt.Sprintf("%d series", series),
			"check the URL; if the application is yet to start, no action is needed"),
	}
}

func checkGPUs(source probe.State, gpus []wire.GPU, config probe.Config) Check {
	const gives = "the GPUs' use, energy and health"
	c := Check{Name: source.Name, Status: OK, Scope: source.Scope, Found: source.Reason}
	expected := config.BookedGPUs > 0 || config.Mask != nil && config.Mask.Narrows() && !config.Mask.AdmitsNone()
	switch {
	case source.Status == schema.StatusDisabled:
		return disabled(source.Name, gives)
	case source.Status == schema.StatusOK:
		var models []string
		for _, gpu := range gpus {
			if model := metric.GPUModel(gpu.GPUIdentity); !slices.Contains(models, model) {
				models = append(models, model)
			}
		}
		c.Readings = gpuReadings(gpus)
		c.Found = withNote(fmt.Sprintf("scope %s, %s: %s", source.Scope, human.Count(len(gpus), "GPU"), strings.Join(models, ", ")), source.Reason)
	case source.ProbeUnusable:
		return c.warn(gives, needsProbe)
	case source.Status == schema.StatusFailed || expected:
		return c.warn(gives, "see that nvidia-smi or amd-smi shows the job's GPUs, and that NVIDIA's libnvidia-ml.so.1 is where the loader looks")
	default:
		c.Found = "none: " + source.Reason
	}
	return c
}

func checkEndpoint(source probe.State, url wire.Endpoint, gives, found, fix string) Check {
	c := Check{Name: source.Name, Status: OK, Scope: source.Scope, Found: source.Reason}
	switch {
	case url == "":
		c.Found = "none: --" + source.Name + " was not given"
	case source.Status == schema.StatusDisabled:
		return disabled(source.Name, gives)
	case source.Status == schema.StatusOK:
		c.Found = withNote(found+", from "+source.Path, source.Reason)
	case source.ProbeUnusable:
		return c.warn(gives, needsProbe)
	default:
		return c.warn(gives, fix)
	}
	return c
}
