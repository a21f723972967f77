package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// workload describes a job to measure.
type workload struct {
	processes int
	// restless processes fault a page twice a second, so that none looks unchanged to a scan.
	restless bool
	// busy is how many of the processes use enough CPU time to be profiled.
	busy              int
	cgroup, noProfile bool
	// descriptors, if not 0, is the job's hard limit.
	descriptors int
	env         []string
}

func (w workload) String() string {
	kind, place := "sleeping", "no cgroup"
	if w.restless {
		kind = "restless"
	}
	if w.busy > 0 {
		kind = fmt.Sprintf("(%d busy)", w.busy)
	}
	if w.cgroup {
		place = "cgroup"
	}
	return fmt.Sprintf("%d %s processes, %s", w.processes, kind, place)
}

// job is a workload under "jobmon run".
type job struct {
	cmd     *exec.Cmd
	input   io.Closer
	dir     string
	members []string // PIDs
	logger  int
}

func (b *bench) launch(w workload) (j *job, err error) {
	j = &job{}
	if j.dir, err = os.MkdirTemp(b.scratch, "job-"); err != nil {
		return nil, err
	}
	group := filepath.Join(j.dir, "cgroup")
	if err := linkCgroup(group); err != nil {
		return nil, err
	}
	argv := []string{b.jobmon, "run", "--strict", "--quiet", "--dir", j.dir, "--interval", "1s", "--disable", "cgroup"}
	if w.cgroup {
		argv = append(argv[:len(argv)-2], "--cgroup", group)
	}
	if w.noProfile {
		argv = append(argv, "--disable", "profile")
	}
	argv = append(argv, "--", b.self, "as-job", strconv.Itoa(w.processes), filepath.Join(group, "cgroup.procs"))
	switch {
	case w.busy > 0:
		argv = append(argv, b.victimPath(), "worker", strconv.Itoa(w.busy))
	case w.restless:
		argv = append(argv, b.self, "as-worker")
	default:
		argv = append(argv, "cat")
	}
	if w.descriptors > 0 {
		argv = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, w.descriptors), "sh"}, argv...)
	}
	j.cmd = exec.Command(argv[0], argv[1:]...)
	j.cmd.Dir, j.cmd.Env, j.cmd.Stderr = j.dir, append(plainEnv(), w.env...), os.Stderr
	var output io.Reader
	if j.input, err = j.cmd.StdinPipe(); err == nil {
		output, err = j.cmd.StdoutPipe()
	}
	if err == nil {
		err = j.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	if err == nil {
		j.members = strings.Fields(line)
		j.logger, err = loggerOf(j.cmd.Process.Pid)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the job did not start: %w", err), j.end())
	}
	return j, nil
}

// end ends the job's processes, which all wait on its input.
func (j *job) end() error { return errors.Join(j.input.Close(), j.cmd.Wait()) }

// abandon ends a job that an error has left running.
func (j *job) abandon() {
	if j.cmd.ProcessState == nil {
		_, _ = syscall.Kill(j.logger, syscall.SIGCONT), j.end() // the first error is the one to report
	}
}

// plainEnv leaves out any scheduler's variables, and the user's settings.
func plainEnv() []string { return []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir()} }

// asJob takes a count, a file and a command. It starts that many of the
// command, and lists them in the file and on its output.
func asJob(args []string) error {
	count, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	program, err := exec.LookPath(args[2])
	if err != nil {
		return err
	}
	pids := make([]string, count)
	for i := range pids {
		// Package os would keep a descriptor for each.
		pid, err := syscall.ForkExec(program, args[2:], &syscall.ProcAttr{Files: []uintptr{0, 2, 2}, Env: []string{"GOMAXPROCS=1", "INDEX=" + strconv.Itoa(i)}})
		if err != nil {
			return fmt.Errorf("process %d of %d: %w", i+1, count, err)
		}
		pids[i] = strconv.Itoa(pid)
	}
	if err := os.WriteFile(args[1], []byte(strings.Join(pids, "\n")+"\n"), 0o600); err != nil {
		return err
	}
	fmt.Println(strings.Join(pids, " "))
	for {
		if _, err := syscall.Wait4(-1, nil, 0, nil); errors.Is(err, syscall.ECHILD) {
			return nil
		}
	}
}

func asWorker([]string) error {
	page, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return err
	}
	go func() {
		for range time.Tick(500 * time.Millisecond) {
			page[0]++
			_ = unix.Madvise(page, unix.MADV_DONTNEED) // it cannot fail on a page of our own
		}
	}()
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
