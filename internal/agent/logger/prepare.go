package logger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/collect/inventory"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// preparation is the result of all the work that can block before the first line is written.
type preparation struct {
	plan     config.Plan // with the booking
	out      *output
	writer   *control.Conn // instead of out, if another logger writes the log
	manifest string
	problems []string
	err      error // why nothing can be measured
}

// prepare runs beside sampling, on a copy of the Logger.
func (l *Logger) prepare(ctx context.Context, began time.Time, facts <-chan nodeFacts) (p preparation) {
	defer func() { p.plan = l.Plan }()
	awaitInventory := inventory.Start(l.Plan.Sysroot)
	queryErr, err := l.book(began)
	if err != nil {
		p.err = err
		return p
	}
	if note := l.Plan.SettleDir(); note != "" {
		p.problems = append(p.problems, note)
	}
	dir, err := MakeDir(&l.Plan)
	if err == nil {
		p.manifest = filepath.Join(dir, manifest.Name(l.Plan.Job.Identity.JobID))
		p.writer, err = l.claim(dir, &p.problems)
	}
	if err == nil && p.writer == nil && l.Plan.Leads() && l.Plan.Role != config.Launched && l.Plan.Job.Nodes != nil {
		err = Publish(&l.Plan, dir)
	}
	if err == nil && p.writer == nil {
		start := l.startRecord(began, <-facts)
		start.Inventory = awaitInventory(timeout.Inventory)
		p.out, err = openOutput(l, dir, start, l.schedulerSource(queryErr))
	}
	switch {
	case err != nil:
		p.err = SuggestDir(err)
	case queryErr != nil:
		p.problems = append(p.problems, BookingWarning(queryErr))
		// A site's logger has given up root, and must not run a program as the user.
		if p.out != nil && l.Plan.Role != config.Site && l.Plan.Leads() {
			go PublishLateBooking(ctx, l.Plan, l.Env, dir, queryErr)
		}
	}
	return p
}

// SuggestDir adds the next step to an error about the output directory.
func SuggestDir(err error) error {
	return fmt.Errorf("%w; choose another directory with --dir", err)
}

// CannotWrite names the directory, since that is what a user can change.
func CannotWrite(dir string, err error) error {
	return fmt.Errorf("cannot write in %s: %w", dir, cause(err))
}

// LateWarning is for a job that goes on before its logger is ready.
func LateWarning(dir string, waited time.Duration) string {
	return fmt.Sprintf("the job goes on, though there is no log after %v; does %s respond?", waited, dir)
}

// BookingWarning is for a query of the scheduler that failed.
func BookingWarning(err error) string {
	return fmt.Sprintf("the booking may be incomplete: %v; --walltime, --total-cpus and --total-mem can supply it", err)
}

// MakeDir makes the output directory if it is missing, and returns its path.
func MakeDir(p *config.Plan) (string, error) {
	dir := p.Expand(p.Dir)
	if _, remote, is := strings.Cut(dir, "/s3:/"); is { // as s3://BUCKET is, once it has been made absolute
		return "", fmt.Errorf("cannot write in s3://%s: logs need a file system, and can be copied up when the job has ended", remote)
	}
	dircache.Refresh(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("cannot make the directory %s: %w", dir, cause(err))
	}
	return dir, nil
}

// Publish writes the manifest, which also gives the other nodes the booking.
func Publish(p *config.Plan, dir string) error {
	if err := manifest.Publish(dir, p.Manifest(time.Now())); err != nil {
		return CannotWrite(dir, err)
	}
	return nil
}

// PublishLateBooking asks the scheduler again after queryErr, and puts its answer in
// the manifest in dir. The merge and jobsum prefer that to what the logs began with.
func PublishLateBooking(ctx context.Context, p config.Plan, env scheduler.Env, dir string, queryErr error) {
	if p.AskAgain(ctx, env, queryErr) {
		_ = Publish(&p, dir) // the user has been warned that the booking may be incomplete
	}
}

// book fills in the job's booking, and gives up root as soon as that is no longer needed.
// The scheduler is asked as root, because a child run as the user would be a
// process of theirs outside their job's limits.
func (l *Logger) book(began time.Time) (queryErr, err error) {
	p := &l.Plan
	asks := !l.Booked && p.Role != config.Launched && (p.Leads() || p.DirNeedsQuery())
	switch {
	case asks && l.DropRoot != nil:
		queryErr = p.Ask(l.Env)
	case asks:
		queryErr = p.LoadBooking(l.Env)
	}
	if l.DropRoot != nil {
		if err := l.DropRoot(); err != nil {
			return nil, err
		}
	}
	if l.Booked || asks || p.Role != config.Launched && p.Disables(schema.SourceScheduler) {
		return queryErr, nil
	}
	if !l.awaitBooking(began) && p.Role == config.Launched {
		return nil, fmt.Errorf("%s is not the directory that the first node sees; give --dir one that all nodes share", p.Dir)
	}
	return nil, nil
}

// awaitBooking takes the answer that the leading node puts in the manifest.
func (l *Logger) awaitBooking(began time.Time) bool {
	limit := timeout.Booking
	if l.Plan.Role == config.Launched || l.Plan.Role == config.ByHand {
		limit = timeout.PublishedBooking
	}
	dir := l.Plan.Expand(l.Plan.Dir)
	dircache.Refresh(dir)
	for pause := 10 * time.Millisecond; time.Since(began) < limit; pause = min(2*pause, 500*time.Millisecond) {
		if l.Plan.ReadManifest(began.Add(-10 * time.Second)) {
			return true
		}
		time.Sleep(pause)
		dircache.Refresh(dir)
	}
	return l.Plan.ReadAnyManifest()
}

func (l *Logger) schedulerSource(queryErr error) schema.Source {
	source := schema.Source{Name: schema.SourceScheduler, Status: schema.StatusUnavailable}
	switch {
	case l.Plan.Job.Booking.Source == schema.SourceScheduler:
		source.Status = schema.StatusOK
	case l.Plan.Disables(schema.SourceScheduler):
		source.Status = schema.StatusDisabled
	case queryErr != nil:
		source.Status, source.Reason = schema.StatusFailed, queryErr.Error()
	case l.Plan.Job.Scheduler() == scheduler.None:
		source.Reason = "this is not a batch job"
	default:
		source.Reason = "the node that asks the scheduler passed on no answer"
	}
	return source
}

// claim makes this the one writer of its log, or else attaches to the one that is.
func (l *Logger) claim(dir string, problems *[]string) (writer *control.Conn, err error) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	log := filepath.Join(dir, l.Plan.Entry(l.Plan.Host).Log)
	address := control.OfLog(log)
	attach := control.Request{Op: control.Attach, Attempt: l.Plan.Job.Lineage.Attempt}
	if l.Plan.Role != config.Site { // a site's logger numbers GPUs differently from the job
		attach.Probe = l.Plan.ProbeOptions(l.Env)
	}
	if launch := l.Plan.Launch; launch != nil {
		attach.RelayFile = filepath.Base(launch.Orders)
	}
	for start := time.Now(); time.Since(start) < timeout.LogClaim; time.Sleep(10 * time.Millisecond) {
		var listener *os.File
		if listener, err = control.Listen(address); err == nil {
			l.Hub.Serve(listener)
			return nil, nil
		}
		if writer, err = control.Dial(address, l.Owner); errors.Is(err, control.ErrOtherUser) {
			return nil, nil // another user has taken the address, and is not a logger of this job
		} else if err != nil {
			continue
		}
		reply, err := writer.Call(attach, timeout.LogClaim)
		if err == nil && !reply.Ended {
			*problems = reply.Problems
			return writer, nil
		}
		writer.Close()
	}
	return nil, fmt.Errorf("another logger holds %s and does not answer", log)
}

// cause strips the operation and the path, where the message has its own.
func cause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	return err
}
