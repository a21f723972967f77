package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// CheckDir refuses a placeholder that would otherwise become a directory's name.
func CheckDir(dir string) error {
	known := []string{"{user}", "{project}", "{jobid}", "{arrayid}", "{date}"}
	for _, placeholder := range regexp.MustCompile(`\{[A-Za-z_]+\}`).FindAllString(dir, -1) {
		if !slices.Contains(known, placeholder) {
			return fmt.Errorf("%s is not one of %s", placeholder, strings.Join(known, ", "))
		}
	}
	return nil
}

// DirNeedsQuery reports whether the output directory depends on something that
// the scheduler has not yet said.
func (p *Plan) DirNeedsQuery() bool {
	job := &p.Job
	uses := func(placeholder string) bool { return strings.Contains(p.Dir, placeholder) }
	traits := p.Traits()
	return uses("{date}") && job.Booking.JobStart == nil ||
		uses("{project}") && job.Identity.Project == "" && !traits.ProjectInEnv ||
		uses("{arrayid}") && job.Lineage.ArrayJobID == "" && !traits.ArrayInHook && p.Role == Site
}

// Expand fills in the placeholders of a directory or file name.
func (p *Plan) Expand(template string) string {
	id, started := p.Job.Named(), time.Now()
	if start := p.Job.Booking.JobStart; start != nil {
		started = time.Unix(int64(*start), 0)
	}
	return strings.NewReplacer(
		"{user}", pathPart(id.UserID), "{project}", pathPart(id.Project), "{jobid}", pathPart(id.JobID),
		"{arrayid}", pathPart(cmp.Or(p.Job.Lineage.ArrayJobID, id.JobID)), "{date}", started.Format(time.DateOnly),
	).Replace(template)
}

// pathPart makes a value that a user chose into one harmless part of a path.
func pathPart(value string) string {
	if value = manifest.Safe(value); strings.Trim(value, ".") == "" {
		return strings.Repeat("_", len(value))
	}
	return value
}

// Entry returns the names of a host's files.
func (p *Plan) Entry(host string) schema.NodeFiles {
	entry := manifest.Entry(p.Job.Identity.JobID, host)
	if p.LogName != "" {
		log := strings.ReplaceAll(p.Expand(p.LogName), "{host}", manifest.Safe(host))
		entry.Log, entry.Summary = log, log+strings.TrimPrefix(entry.Summary, entry.Log)
	}
	return entry
}

// Manifest returns the job's manifest as far as this process knows it.
func (p *Plan) Manifest(now time.Time) schema.Manifest {
	m := manifest.New(p.Job.Named())
	m.Lineage, m.Booking = p.Job.Lineage, new(p.Job.Booking)
	m.Created, m.LoggerVersion = now.Format(schema.TimeLayout), version.Number
	own := p.Job.Rank(p.Host)
	for rank, node := range p.Job.Nodes {
		name := scheduler.Short(node.Name)
		entry := p.Entry(name)
		if rank == own && name != p.Host {
			entry = p.Entry(p.Host)
			entry.NodeName = name
		}
		if entry.NodeRank = rank; node.CPUs > 0 {
			entry.BookedCPUs = new(node.CPUs)
		}
		if rank == own || !p.SingleNode {
			m.Files = append(m.Files, entry)
		}
	}
	return m
}
