package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// An occupant is the job that has files under this job's id in some directory.
// It is usually this job itself.
type occupant struct {
	jobid.Run
	dir      string
	manifest schema.Manifest // as far as it is known
	file     string          // the one that it was read from
}

// run returns this job, as far as it is known now.
func (p *Plan) run() jobid.Run {
	return jobid.NewRun(p.Job.Named(), p.Job.Lineage, &p.Job.Booking, float64(time.Now().Unix()))
}

func unixSeconds(text string) float64 {
	t, err := time.Parse(schema.TimeLayout, text)
	if err != nil {
		return 0
	}
	return float64(t.Unix())
}

func occupantOf(dir string, m schema.Manifest) occupant {
	return occupant{jobid.NewRun(m.Identity, m.Lineage, m.Booking, unixSeconds(m.Created)), dir, m, manifest.Name(m.JobID)}
}

// readOccupant goes by the manifest. A packed job has only its merged summary,
// and one of logger-rs's may have only its logs.
func (p *Plan) readOccupant(dir string) (o occupant, found bool) {
	fsys, own := os.DirFS(dir), manifest.New(p.Job.Named())
	if m, err := manifest.Read(fsys, manifest.Name(own.JobID)); err == nil {
		return occupantOf(dir, m), true
	}
	if merged, err := summary.ReadMerged(fsys, own.MergedSummary); err == nil {
		own.Identity, own.Lineage, own.Created = merged.Identity, merged.Lineage, merged.TStart
		if n := len(merged.Attempts); n > 0 {
			own.Booking = merged.Attempts[n-1].Booking
		}
		o = occupantOf(dir, own)
		o.file, o.LimitSec = own.MergedSummary, float64(merged.BookedWalltimeSec)
		return o, true
	}
	log := p.Entry(p.Host).Log
	if _, err := os.Stat(filepath.Join(dir, log)); err != nil {
		return o, false
	}
	start := logfile.LastStart(fsys, log, own.JobID)
	if start == nil {
		return o, false
	}
	run := jobid.NewRun(start.Identity, start.Lineage, start.Booking, start.T)
	run.LimitSec, own.Files = float64(start.BookedWalltimeSec), []schema.NodeFiles{p.Entry(p.Host)}
	return occupant{run, dir, own, log}, true
}

// isAnotherJob reads more of the occupant's files only if the start times leave that open.
func (o *occupant) isAnotherJob(own jobid.Run) bool {
	if !o.StartsWith(own) {
		last, ended := o.lastSeen()
		o.Last, o.Ended = max(o.Last, last), ended
	}
	return jobid.Differ(o.Run, own)
}

// lastSeen prefers a time that is recorded, since a copy changes those of files.
func (o *occupant) lastSeen() (t float64, ended bool) {
	var saved struct {
		TEnd         string   `json:"t_end"`
		NodesPartial []string `json:"nodes_partial"`
	}
	fsys := os.DirFS(o.dir)
	if logfile.ReadJSON(fsys, o.manifest.MergedSummary, &saved) == nil && len(saved.NodesPartial) == 0 {
		return unixSeconds(saved.TEnd), true
	}
	if len(o.manifest.Files) > 0 {
		first := o.manifest.Files[0]
		if logfile.ReadJSON(fsys, first.Summary, &saved) != nil {
			if info, err := fs.Stat(fsys, first.Log); err == nil {
				return float64(info.ModTime().Unix()), false
			}
		}
	}
	return unixSeconds(saved.TEnd), false
}

// isSurelyOwn is for an occupant that is not known to be another job. Slurm
// before 23.02 does not put the start in the environment, and asking for it in
// every region would load the controller. There a job that was alive a moment
// ago, within its limit and since this node booted, is taken to be this one.
func (o *occupant) isSurelyOwn(own jobid.Run) bool {
	const momentSec = 600
	if own.Start > 0 || own.Attempt == 0 {
		return true // a query could tell no more, or ReadManifest goes by the file's age
	}
	var system syscall.Sysinfo_t
	silence := own.First - o.Last
	pastLimit := o.Start > 0 && o.LimitSec > 0 && own.First > o.Start+o.LimitSec+momentSec
	return !pastLimit && silence < momentSec && (syscall.Sysinfo(&system) != nil || silence < float64(system.Uptime))
}
