package scheduler

// InJob is implemented by a [Scheduler] that can run a site's prologue inside
// the job's cgroup. Its methods read /proc and /sys under sysroot.
type InJob interface {
	// LeaveJob moves this process out of the job's cgroup, if it is in there.
	LeaveJob(sysroot string) error
	// WatchJobEnd calls ended if the job ends while this process is where the
	// scheduler waits for it and never signals it. It returns at once.
	WatchJobEnd(sysroot string, ended func())
}
