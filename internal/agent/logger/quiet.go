package logger

import (
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/waits"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

// quietWatcher records what the job's threads wait in, once each time that the node goes quiet.
type quietWatcher struct {
	meter    logfile.Meter
	node     stall.Node
	recorded bool
	// records has room for all that one recording sends, so that its goroutine never outlives the segment by waiting.
	records chan any
}

func (q *quietWatcher) add(record any) { q.node.Add(q.meter.Add(record)) }

// afterTick starts a recording if one is due. It runs on a goroutine of its own, because reading a process that is stuck can block.
func (q *quietWatcher) afterTick(r *recorder) {
	if !q.node.MayStall() {
		q.recorded = false
		return
	}
	if q.recorded || r.out == nil || slices.Contains(r.Plan.Disabled, schema.SourceWaits) { // with no output yet, it may still be root
		return
	}
	q.recorded, q.records = true, make(chan any, 2)
	members := slices.DeleteFunc(r.sampler.Members(), func(m procfs.Member) bool { return !m.Own || m.Jobmon })
	fs, env, quietSec, records := procfs.FS(r.Plan.Sysroot), r.Env, q.node.QuietSec(), q.records
	go func() {
		event := &schema.Waits{Event: schema.EventWaits, QuietSec: metric.Round(quietSec, 3)}
		event.Waits, event.ThreadsOmitted = waits.Read(fs, members)
		pythons := waits.Pythons(fs, env, members)
		event.T, event.StacksFollow = sampler.UnixSeconds(time.Now()), len(pythons) > 0
		if records <- event; len(pythons) > 0 {
			stacks, reason := waits.Stacks(env, pythons, waits.StacksTimeout)
			records <- &schema.Stacks{Event: schema.EventStacks, T: sampler.UnixSeconds(time.Now()), Stacks: stacks, Reason: reason}
		}
	}()
}
