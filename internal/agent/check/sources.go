package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/internal/collect/sysfs"
	"github.com/jobmon/jobmon/schema"
)

func cgroupFix() string {
	settings := known.Each(func(t scheduler.Traits) string {
		if t.CgroupFix == "" {
			return ""
		}
		return t.Title + "'s " + t.CgroupFix
	})
	return "run inside a job, at a site with " + strings.Join(settings, " or ")
}

// siteFix says how each scheduler is made to provide a source.
func siteFix(source string) string {
	return strings.Join(known.Each(func(t scheduler.Traits) string {
		if t.Fixes[source] == "" {
			return ""
		}
		return t.Title + ": " + t.Fixes[source]
	}), "; ")
}

// remedy is what a source gives, and how to get it where the job has a cgroup.
type remedy struct{ source, gives, fix string }

func remedies() []remedy {
	return []remedy{
		{schema.SourceCPU, "CPU time", siteFix(schema.SourceCPU)},
		{schema.SourceCpuset, "which CPUs are the job's", siteFix(schema.SourceCpuset)},
		{schema.SourceCores, "the use of each CPU", "make /proc/stat readable, and see cpu"},
		{schema.SourceMemory, "memory", siteFix(schema.SourceMemory)},
		{schema.SourceBlockIO, "block I/O of the whole job (each process's is still read)", siteFix(schema.SourceBlockIO)},
		{schema.SourcePressure, "time lost to waiting for CPU, memory and I/O", "use cgroup v2, and boot with psi=1"},
		{schema.SourceProcesses, "processes, threads, faults and their I/O", "mount /proc, or correct --sysroot"},
		{schema.SourceNetwork, "the node's network traffic", "mount /proc, or correct --sysroot"},
	}
}

// checkSources asks a real sampler, so that the answer is the logger's own.
func checkSources(config sampler.Config) []Check {
	s, _ := sampler.New(config, time.Now)
	defer s.Close()
	s.Watch([]sampler.Directory{{Use: "workdir", Path: "."}})
	s.StartProfile()
	s.Events(sampler.End)
	sources := s.Changes()
	find := func(name string) schema.Source {
		if slices.Contains(config.Disabled, name) {
			return schema.Source{Name: name, Status: schema.StatusDisabled}
		}
		if i := slices.IndexFunc(sources, func(s schema.Source) bool { return s.Name == name }); i >= 0 {
			return sources[i]
		}
		return schema.Source{Name: name, Status: schema.StatusUnavailable, Reason: "it gave no answer"}
	}
	group := Check{Name: sampler.DisableCgroup, Status: OK, Scope: schema.ScopeJob, Found: s.CgroupVersion() + ", the job's own"}
	fixForAll := ""
	if !s.InCgroup() {
		switch fixForAll = cgroupFix(); {
		case slices.Contains(config.Disabled, sampler.DisableCgroup):
			fixForAll = "take cgroup out of --disable"
		case config.CgroupDir != "":
			fixForAll = "give --cgroup a directory that holds the job's cgroup files"
		}
		group.Scope, group.Found = schema.ScopeProcessTree, s.WhyNoCgroup()
		group = group.warn("page cache, limits and OOM kills; CPU and memory are the process tree's", fixForAll)
	}
	checks := []Check{group}
	for _, r := range remedies() {
		checks = append(checks, checkSource(find(r.source), r, fixForAll))
	}
	for _, name := range sampler.Names() {
		if !slices.ContainsFunc(checks, func(c Check) bool { return c.Name == name }) {
			checks = append(checks, withReadings(checkNodeSource(find(name), s.LastError(name)), sysfs.FS(config.Sysroot)))
		}
	}
	for _, name := range []string{schema.SourceOtherFS, schema.SourceOtherFabric} {
		if err := s.LastError(name); err != nil {
			checks = append(checks, checkNodeSource(find(name), err))
		}
	}
	return checks
}

func checkSource(source schema.Source, r remedy, noCgroupFix string) Check {
	c := Check{Name: source.Name, Status: OK, Scope: source.Scope}
	needsGroup := source.Name != schema.SourceNetwork && source.Name != schema.SourceProcesses
	switch {
	case source.Status == schema.StatusDisabled:
		return disabled(source.Name, r.gives)
	case source.Status != schema.StatusOK && noCgroupFix != "" && needsGroup:
		c.Found = "needs the job's cgroup"
		return c.warn(r.gives, noCgroupFix)
	case source.Status != schema.StatusOK:
		c.Found = source.Reason
		return c.warn(r.gives, r.fix)
	}
	c.Found = "scope " + source.Scope + ", from " + cmp.Or(source.Path, "/proc")
	if source.Scope == schema.ScopeProcessTree && noCgroupFix == "" {
		c.Found += ": " + source.Reason
		return c.warn(r.gives+" as the kernel counts it for the job", r.fix)
	}
	return c
}
