package slurm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/containerd/cgroups/v3"
	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/cgroup"
)

// cgroupMount is where Slurm requires the hierarchies to be.
const cgroupMount = "/sys/fs/cgroup"

// LeaveJob matters with PrologFlags=RunInJob, where a Prolog runs in the job's
// extern step. At the job's end, and before the Epilog, Slurm up to 24.11 kills
// what is left there, and a later one waits for it.
func (Scheduler) LeaveJob(sysroot string) error {
	job, err := cgroup.Own(sysroot, "")
	if errors.Is(err, cgroup.ErrNotFound) {
		return nil
	}
	if dir := job.Dir(cgroup.Procs); dir.V2 {
		// Slurm keeps its own processes that belong to no job there.
		return enter(filepath.Join(filepath.Dir(dir.Path), "system"))
	}
	paths, _, err := ownCgroups(sysroot)
	for controller, path := range paths {
		if strings.Contains(path, "/job_") {
			err = errors.Join(err, enter(filepath.Join(sysroot, cgroupMount, controller)))
		}
	}
	return err
}

func ownCgroups(sysroot string) (v1 map[string]string, v2 string, err error) {
	return cgroups.ParseCgroupFileUnified(filepath.Join("/", sysroot, "proc/self/cgroup"))
}

func enter(dir string) error {
	procs, err := os.OpenFile(filepath.Join(dir, "cgroup.procs"), os.O_WRONLY, 0)
	if err == nil {
		_, err = procs.WriteString(strconv.Itoa(os.Getpid()))
		err = errors.Join(err, procs.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot leave the job's cgroup: %w", err)
	}
	return nil
}

// WatchJobEnd is for a process beside slurmstepd, in the cgroup step_X/slurm.
// From 25.05 Slurm ends a step by writing to step_X/user/cgroup.kill, again and
// again, until slurmstepd is alone. That write is the only sign on the node.
func (Scheduler) WatchJobEnd(sysroot string, ended func()) {
	_, own, _ := ownCgroups(sysroot) // without it there is nothing to watch
	step, leaf := filepath.Split(own)
	if leaf != "slurm" || !strings.HasPrefix(filepath.Base(step), "step_") {
		return
	}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return
	}
	events := os.NewFile(uintptr(fd), "inotify")
	if _, err := unix.InotifyAddWatch(fd, filepath.Join(sysroot, cgroupMount, step, "user/cgroup.kill"), unix.IN_MODIFY); err != nil {
		_ = events.Close() // this kernel has no cgroup.kill, so Slurm kills every process
		return
	}
	go func() {
		defer events.Close()
		if _, err := events.Read(make([]byte, unix.SizeofInotifyEvent)); err == nil {
			ended()
		}
	}()
}
