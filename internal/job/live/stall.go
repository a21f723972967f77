package live

import (
	"io/fs"
	"slices"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/stall"
)

// isStalled reads some minutes more of each log, but only if the ends of all of them are quiet.
func (j Job) isStalled(fsys fs.FS) bool {
	if j.State() != Running || slices.ContainsFunc(j.Nodes, func(n Node) bool { return !n.quiet }) {
		return false
	}
	var job stall.Job
	for i, entry := range j.Manifest.Files {
		var node stall.Node
		c := logfile.Cursor{Name: entry.Log, JobID: j.Manifest.JobID, Growing: true}
		c.SkipTo(logfile.Millis(j.Nodes[i].LastSeen - stall.LookBackSec))
		c.Read(fsys, func(r *logfile.Record) bool { node.Add(r); return true })
		if !node.MayStall() && j.Nodes[i].State == Running {
			return false
		}
		job.Add(&node)
	}
	_, final := job.Stalls(&j.Manifest)
	return final != nil
}
