package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/google/pprof/profile"

	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

// pprofBuilder adds up profile windows as pprof's samples. Each has two frames, its function and its kind of
// code, so that a flame graph groups by kind. The node and the phase are labels.
type pprofBuilder struct {
	profile.Profile
	locations   map[cpukind.Code]*profile.Location
	samples     map[pprofKey]*profile.Sample
	first, last float64
}

type pprofKey struct {
	cpukind.Code
	kind        cpukind.Kind
	node, phase string
}

// writeProfile writes the jobs' profiles as one, and returns the number of pprof's samples.
func (e *Exporter) writeProfile(ctx context.Context, w io.Writer, jobs []Job) (int, error) {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	b := &pprofBuilder{locations: map[cpukind.Code]*profile.Location{}, samples: map[pprofKey]*profile.Sample{}}
	b.SampleType, b.PeriodType = []*profile.ValueType{cpu}, cpu
	b.Mapping = []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true}} // so that pprof looks for no program
	for _, job := range jobs {
		if err := context.Cause(ctx); err != nil {
			return 0, err
		}
		e.readProfile(b, job)
	}
	if len(b.Sample) == 0 {
		return 0, errors.New("the logs have no profile; jobmon check, run in a job, says whether the kernel allows one")
	}
	b.TimeNanos, b.DurationNanos = int64(b.first*1e9), int64((b.last-b.first)*1e9)
	return len(b.Sample), b.Write(w)
}

func (e *Exporter) readProfile(b *pprofBuilder, job Job) {
	task := e.Bar.Work().Task(job.weight(e.Table))
	defer task.Finish()
	found, err := job.Open()
	if err != nil {
		e.Note(fmt.Errorf("%w; left out", err))
		return
	}
	fsys := task.Reading(found.FS(), found.Manifest)
	for _, log := range logfile.Logs(found.Manifest) {
		cursor, phase := &logfile.Cursor{Name: log.Log, JobID: found.Manifest.JobID}, ""
		cursor.Read(fsys, func(r *logfile.Record) bool {
			switch event := r.Value.(type) {
			case *schema.Start:
				phase = ""
			case *schema.Mark:
				phase = event.Name
			case *schema.ProfileWindow:
				b.add(event, log.Hostname, phase)
			}
			return true
		})
		for _, err := range cursor.Problems() {
			e.Note(locate.In(found.Dir, err))
		}
	}
}

func (b *pprofBuilder) add(w *schema.ProfileWindow, node, phase string) {
	b.first, b.last = min(cmp.Or(b.first, w.T), w.T-w.DtSec), max(b.last, w.T)
	for part := range cpukind.Parts(w) {
		key := pprofKey{part.Code, part.Kind, node, phase}
		sample := b.samples[key]
		if sample == nil {
			sample = &profile.Sample{
				Location: []*profile.Location{b.location(part.Code), b.location(cpukind.Code{Function: "(" + part.Kind.Key() + ")"})},
				Value:    []int64{0}, Label: map[string][]string{"kind": {part.Kind.Key()}, "node": {node}},
			}
			if phase != "" {
				sample.Label["phase"] = []string{phase}
			}
			b.samples[key], b.Sample = sample, append(b.Sample, sample)
		}
		sample.Value[0] += int64(math.Round(part.CPUSec * 1e9))
	}
}

func (b *pprofBuilder) location(code cpukind.Code) *profile.Location {
	if b.locations[code] == nil {
		id, name := uint64(len(b.Location)+1), cmp.Or(load.FunctionName(code.Function), code.File)
		function := &profile.Function{ID: id, Name: name, SystemName: code.Function, Filename: code.File}
		b.locations[code] = &profile.Location{ID: id, Mapping: b.Mapping[0], Line: []profile.Line{{Function: function}}}
		b.Function, b.Location = append(b.Function, function), append(b.Location, b.locations[code])
	}
	return b.locations[code]
}
