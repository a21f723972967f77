package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/schema"
)

const (
	// warmUp skips what a logger does only once: the early scans, and its first summary.
	warmUp          = 32 * time.Second
	loggerTargetMiB = 10
)

type loggerCase struct {
	workload
	share float64 // of pidstat's CPU time; ours may be one in this many
	job   *job
}

func (b *bench) logger() error { return b.loggerCases(loggerTargetMiB, loggerWorkloads(b.restless)) }

func loggerWorkloads(restless bool) []loggerCase {
	return []loggerCase{
		{processes: 480, cgroup: true, restless: restless, noProfile: true, share: 30},
		{processes: 48, cgroup: true, restless: restless, noProfile: true, share: 6},
		{processes: 48, restless: restless, noProfile: true, share: 3},
	}
}

// perSecond gives CPU time in the window as ms a second.
func (b *bench) perSecond(d time.Duration) float64 { return 1000 * d.Seconds() / b.window.Seconds() }

// loggerCases warms up all its loggers together, and then lets one run at a time. Otherwise they would
// sample at the same instant, and warm the caches for each other.
func (b *bench) loggerCases(targetMiB float64, cases []loggerCase) (err error) {
	for i, c := range cases {
		if cases[i].job, err = b.launch(c.workload); err != nil {
			return err
		}
		defer cases[i].job.abandon()
	}
	warm := time.After(warmUp)
	if b.enduranceOutput != nil {
		_, _ = b.enduranceOutput() // its own part reports it
	}
	<-warm
	for _, c := range cases {
		_ = syscall.Kill(c.job.logger, syscall.SIGSTOP) // measure notices one that has ended
	}
	for _, c := range cases {
		cost, err := b.measure(c.job, c.workload)
		if err != nil {
			return fmt.Errorf("%v: %w", c.workload, err)
		}
		share := cost.peer.Seconds() / cost.ours.Seconds()
		fmt.Printf("  %v\n", c.workload)
		fmt.Printf("    CPU       jobmon %.3f ms/s, pidstat %.2f ms/s: 1/%.1f %s\n",
			b.perSecond(cost.ours), b.perSecond(cost.peer), share, b.verdict(share >= c.share, fmt.Sprint("at most 1/", c.share)))
		fmt.Printf("              jobmon's busiest second took %.1f ms\n", 1000*cost.busiest.Seconds())
		fmt.Printf("    peak RSS  %.2f MiB %s\n", cost.peakMiB, b.verdict(cost.peakMiB > 0 && cost.peakMiB <= targetMiB, fmt.Sprint("at most ", targetMiB)))
		fmt.Printf("    log       %.1f MiB an hour\n", float64(cost.logBytes)/b.window.Hours()/(1<<20))
		if c.busy > 0 {
			log := c.job.log()
			samples, bytes := profileIn(log)
			growth := 100 * float64(bytes) / float64(len(log)-bytes)
			fmt.Printf("    profile   %d samples, which add %.1f%% to the log %s\n", samples, growth, b.verdict(samples > 0 && growth <= 10, "at most 10%"))
		}
	}
	return nil
}

type cost struct {
	ours, peer time.Duration
	busiest    time.Duration // the most CPU time that jobmon used in one second
	logBytes   int
	peakMiB    float64
}

// measure runs the logger and pidstat on the same processes at the same time.
func (b *bench) measure(j *job, w workload) (c cost, err error) {
	_ = syscall.Kill(j.logger, syscall.SIGCONT) // one that has ended is noticed below
	// Each is read while neither is at work: jobmon ticks on the second, and pidstat at its half.
	sleepUntil := func(fraction time.Duration) {
		time.Sleep(time.Until(time.Now().Add(-fraction).Truncate(time.Second).Add(time.Second + fraction)))
	}
	sleepUntil(500 * time.Millisecond)
	peer, err := startPidstat(j)
	if err != nil {
		return c, err
	}
	read := func() cost {
		return cost{ours: procfs.CPUClock(j.logger), peer: procfs.CPUClock(peer.Process.Pid), logBytes: len(j.log())}
	}
	time.Sleep(2 * time.Second)
	sleepUntil(300 * time.Millisecond)
	from := read()
	var busiest time.Duration
	for before, until := from.ours, time.Now().Add(b.window-time.Second/2); time.Now().Before(until); {
		sleepUntil(300 * time.Millisecond)
		now := procfs.CPUClock(j.logger)
		busiest, before = max(busiest, now-before), now
	}
	to := read()
	_, _ = peer.Process.Kill(), peer.Wait() // it ends in no other way

	c = cost{busiest: busiest, ours: to.ours - from.ours, peer: to.peer - from.peer, logBytes: to.logBytes - from.logBytes}
	if c.ours <= 0 || c.peer <= 0 {
		err = errors.New("the logger or pidstat ended early")
	} else if last := j.lastSample(); last.NProcs < uint64(w.processes) || w.cgroup != (last.CgroupMemBytes != nil) {
		err = fmt.Errorf("the logger did not measure this job: it saw %d processes", last.NProcs)
	}
	var endErr error
	c.peakMiB, endErr = j.endAtPeak()
	return c, errors.Join(err, endErr)
}

// endAtPeak ends the job, and returns its logger's peak RSS, through the merge too.
func (j *job) endAtPeak() (peakMiB float64, err error) {
	peakMiB = statusMiB(j.logger, "VmHWM:")
	ended := make(chan error)
	go func() { ended <- j.end() }()
	for peak := statusMiB(j.logger, "VmHWM:"); peak > 0; peak = statusMiB(j.logger, "VmHWM:") {
		peakMiB = max(peakMiB, peak)
	}
	return peakMiB, <-ended
}

func startPidstat(j *job) (*exec.Cmd, error) {
	out, err := os.Create(filepath.Join(j.dir, "pidstat.txt"))
	if err != nil {
		return nil, err
	}
	defer out.Close()
	peer := exec.Command("pidstat", "-h", "-u", "-r", "-d", "-p", strings.Join(j.members, ","), "1")
	peer.Env, peer.Stdout, peer.Stderr = plainEnv(), out, os.Stderr
	if err := peer.Start(); err != nil {
		return nil, fmt.Errorf("%w; install sysstat", err)
	}
	return peer, nil
}

// log returns the node's log so far.
func (j *job) log() string {
	entries, _ := os.ReadDir(j.dir) // with no log there are no samples, which the callers notice
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".log") {
			text, _ := os.ReadFile(filepath.Join(j.dir, entry.Name()))
			return string(text)
		}
	}
	return ""
}

func (j *job) lastSample() (last schema.Sample) {
	for line := range strings.Lines(j.log()) {
		var sample schema.Sample
		if json.Unmarshal([]byte(line), &sample) == nil && sample.Event == schema.EventSample {
			last = sample
		}
	}
	return last
}

func (b *bench) descriptors() error {
	for _, inCgroup := range []bool{true, false} {
		w := workload{processes: 5000, cgroup: inCgroup, descriptors: 1024}
		j, err := b.launch(w)
		if err != nil {
			return err
		}
		seen := func() bool { return j.lastSample().NProcs >= uint64(w.processes) }
		for began := time.Now(); !seen() && time.Since(began) < 35*time.Second; {
			time.Sleep(200 * time.Millisecond)
		}
		open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", j.logger))
		last, peak := j.lastSample(), statusMiB(j.logger, "VmHWM:")
		if err := errors.Join(err, j.end()); err != nil {
			return err
		}
		met := last.NProcs >= uint64(w.processes) && last.NProcsUnreadable == 0
		fmt.Printf("  %v: %d read, with %d descriptors open and %.1f MiB %s\n", w, last.NProcs, len(open), peak, b.verdict(met, "all read"))
	}
	return nil
}
