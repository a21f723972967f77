package sampler

import (
	"errors"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/schema"
)

// setupReads is the number of readings for which a new cgroup is searched for again. Slurm creates its
// controllers and sets its limits one after another.
const setupReads = 8

// jobGroup tracks the job's cgroup, which can be removed and created again.
type jobGroup struct {
	config *Config
	reader *cgroup.Reader // nil while there is no cgroup
	group  cgroup.Group   // the last one found
	stats  cgroup.Stats
	limits cgroup.Limits
	// had holds each controller that the job has ever had here.
	had map[cgroup.Controller]cgroup.Dir

	searchErr      error
	setupReadsLeft int
}

// read updates stats, and also the limits if limits is true. It reports whether the cgroup has
// appeared, disappeared or changed.
func (g *jobGroup) read(limits bool) (changed bool) {
	if g.reader != nil && errors.Is(g.reader.Read(&g.stats), cgroup.ErrGone) {
		g.close()
		changed = true
		if kills := g.stats.OOMKills; kills.N > 0 { // count these before looking for a new cgroup
			g.stats = cgroup.Stats{OOMKills: kills}
			return changed
		}
	}
	if (g.setupReadsLeft > 0 || g.awaitsAccounting() || g.reader == nil && (g.config.Outside || g.had != nil)) && g.search() {
		changed = true
		_ = g.reader.Read(&g.stats) // if this one has gone too, the next read finds out
	}
	if g.reader == nil {
		g.stats = cgroup.Stats{}
	} else if limits || changed || g.setupReadsLeft > 0 {
		g.limits = g.reader.Limits()
	}
	return changed
}

// awaitsAccounting is for cgroup v1, where Slurm may add the CPU counter only with a node's first task,
// which can be long after the other controllers.
func (g *jobGroup) awaitsAccounting() bool {
	return g.config.Outside && !g.has(cgroup.CPU) && !g.config.disables(schema.SourceCPU)
}

func (g *jobGroup) search() (changed bool) {
	g.setupReadsLeft = max(g.setupReadsLeft-1, 0)
	found, err := g.find()
	if g.searchErr = err; err != nil || g.reader != nil && found == g.group {
		return false
	}
	g.close()
	g.group, g.reader = found, found.Open(g.wanted()...)
	if g.had == nil {
		g.had = map[cgroup.Controller]cgroup.Dir{}
	}
	for _, c := range g.wanted() {
		if dir := found.Dir(c); dir.Path != "" {
			g.had[c] = dir
		}
	}
	if g.config.Outside {
		g.setupReadsLeft = setupReads
	}
	return true
}

func (g *jobGroup) find() (cgroup.Group, error) {
	switch c := g.config; {
	case c.disables(DisableCgroup):
		return cgroup.Group{}, errors.New("the job's cgroup is disabled")
	case c.CgroupDir != "":
		return cgroup.At(c.CgroupDir)
	case c.Outside:
		return cgroup.Find(c.Sysroot, c.Job)
	default:
		return cgroup.Own(c.Sysroot, c.Job.ID)
	}
}

func (g *jobGroup) wanted() []cgroup.Controller {
	wanted := []cgroup.Controller{cgroup.Procs, cgroup.Cpuset}
	for _, source := range []struct {
		name        string
		controllers []cgroup.Controller
	}{
		{schema.SourceCPU, []cgroup.Controller{cgroup.CPU, cgroup.Quota}},
		{schema.SourceMemory, []cgroup.Controller{cgroup.Memory}},
		{schema.SourceBlockIO, []cgroup.Controller{cgroup.IO}},
		{schema.SourcePressure, []cgroup.Controller{cgroup.Pressure}},
	} {
		if !g.config.disables(source.name) {
			wanted = append(wanted, source.controllers...)
		}
	}
	return wanted
}

func (g *jobGroup) has(c cgroup.Controller) bool { return g.had[c].Path != "" }

// listsProcesses reports whether the job's processes come from its cgroup.
func (g *jobGroup) listsProcesses() bool { return g.has(cgroup.Procs) }

// source describes a value that comes from controller c.
func (g *jobGroup) source(name string, c cgroup.Controller) schema.Source {
	source := schema.Source{
		Name: name, Status: schema.StatusOK, Scope: schema.ScopeJob,
		Path: g.had[c].Path, CgroupVersion: versionOf(g.had[c]),
	}
	if g.reader == nil && !g.config.Outside { // from outside, it is usual between steps
		source.Status, source.Reason = schema.StatusFailed, "the job's cgroup has gone; its totals are kept, and continue if it is created again"
	}
	return source
}

// whyNo explains why a controller cannot be used.
func (g *jobGroup) whyNo(controller string) string {
	if g.had == nil {
		return g.searchErr.Error()
	}
	return "the job's cgroup has no " + controller
}

func (g *jobGroup) version() string {
	for _, c := range []cgroup.Controller{cgroup.CPU, cgroup.Memory, cgroup.Procs} {
		if g.has(c) {
			return versionOf(g.had[c])
		}
	}
	return "none"
}

func versionOf(dir cgroup.Dir) string {
	if dir.V2 {
		return "cgroup-v2"
	}
	return "cgroup-v1"
}

func (g *jobGroup) close() {
	if g.reader != nil {
		g.reader.Close()
		g.reader = nil
	}
}
