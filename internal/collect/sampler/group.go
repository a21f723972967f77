package sampler

import (
	"errors"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/schema"
)

// settlingReads is how often a cgroup that has just appeared is looked at
// again: Slurm makes its controllers and sets its limits one after another.
const settlingReads = 8

// jobGroup follows the job's cgroup through its comings and goings.
type jobGroup struct {
	config *Config
	reader *cgroup.Reader // nil while there is no cgroup
	group  cgroup.Group   // the last one found
	stats  cgroup.Stats
	limits cgroup.Limits
	// had holds each controller that the job has ever had here.
	had map[cgroup.Controller]cgroup.Dir

	absence   error
	unsettled int
}

// read refreshes stats, and with limits those too. It reports whether the
// cgroup has come, gone or changed.
func (g *jobGroup) read(limits bool) (changed bool) {
	if g.reader != nil && errors.Is(g.reader.Read(&g.stats), cgroup.ErrGone) {
		g.close()
		changed = true
		if kills := g.stats.OOMKills; kills.N > 0 { // these are counted before any successor is looked for
			g.stats = cgroup.Stats{OOMKills: kills}
			return changed
		}
	}
	if (g.unsettled > 0 || g.reader == nil && (g.config.Outside || g.had != nil)) && g.search() {
		changed = true
		_ = g.reader.Read(&g.stats) // if this one has gone too, the next read finds out
	}
	if g.reader == nil {
		g.stats = cgroup.Stats{}
	} else if limits || changed || g.unsettled > 0 {
		g.limits = g.reader.Limits()
	}
	return changed
}

func (g *jobGroup) search() (changed bool) {
	g.unsettled = max(g.unsettled-1, 0)
	found, err := g.find()
	if g.absence = err; err != nil || g.reader != nil && found == g.group {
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
		g.unsettled = settlingReads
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

// lists reports whether the job's processes come from its cgroup.
func (g *jobGroup) lists() bool { return g.has(cgroup.Procs) }

// source describes a figure that comes from controller c.
func (g *jobGroup) source(name string, c cgroup.Controller) schema.Source {
	source := schema.Source{
		Name: name, Status: schema.StatusOK, Scope: schema.ScopeJob,
		Path: g.had[c].Path, CgroupVersion: versionOf(g.had[c]),
	}
	if g.reader == nil && !g.config.Outside { // from outside, it is usual between steps
		source.Status, source.Reason = schema.StatusFailed, "the job's cgroup has gone; its totals stand, and go on if it is made again"
	}
	return source
}

// lacks says why a controller cannot be used.
func (g *jobGroup) lacks(controller string) string {
	if g.had == nil {
		return g.absence.Error()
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
