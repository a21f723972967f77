package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/jobmon/jobmon/internal/collect/profile"
	"github.com/jobmon/jobmon/schema"
)

const (
	profileTargetMiB = 12
	// attachSec is long enough for the logger to find a busy thread.
	attachSec = 3
)

// profileLogger is the logger's own cost while it profiles.
func (b *bench) profileLogger() error {
	if err := b.prepareProfile(); err != nil {
		return err
	}
	return b.loggerCases(profileTargetMiB, []loggerCase{
		{processes: 48, busy: 48, cgroup: true, share: 4},
		{processes: 480, busy: 8, cgroup: true, share: 30},
	})
}

// profileJob is what profiling costs the job.
func (b *bench) profileJob() error {
	if err := b.prepareProfile(); err != nil {
		return err
	}
	return errors.Join(b.gaps(), b.slowdown("fork", "fork and exec"), b.slowdown("pipe", "a pipe's ping-pong"), b.perfBeside())
}

func (b *bench) victimPath() string { return filepath.Join(b.scratch, "victim") }

func (b *bench) prepareProfile() error {
	if err := profile.Check(); err != nil {
		return err
	}
	if out, err := exec.Command("cc", "-O2", "-o", b.victimPath(), "bench/testdata/victim.c").CombinedOutput(); err != nil {
		return fmt.Errorf("cc: %w: %s", err, out)
	}
	return nil
}

// A victim is a running workload of testdata/victim.c.
type victim struct {
	job
	in  io.Writer
	out io.Reader
	err error
}

// startVictim turns off address randomisation, which alone can change a program's speed by a percent.
func (b *bench) startVictim(workload string, monitored bool) *victim {
	v, argv := &victim{}, []string{"setarch", "-R", b.victimPath(), workload}
	if v.dir, v.err = os.MkdirTemp(b.scratch, "job-"); monitored {
		argv = append([]string{b.jobmon, "run", "--strict", "--quiet", "--dir", v.dir, "--"}, argv...)
	}
	v.cmd = exec.Command(argv[0], argv[1:]...)
	v.cmd.Env, v.cmd.Stderr = plainEnv(), os.Stderr
	in, inErr := v.cmd.StdinPipe()
	out, outErr := v.cmd.StdoutPipe()
	v.input, v.in, v.out, v.err = in, in, out, errors.Join(v.err, inErr, outErr, v.cmd.Start())
	return v
}

func (v *victim) runFor(seconds float64) (result float64) {
	if v.err == nil {
		_, _ = fmt.Fprintln(v.in, seconds) // one that has ended gives no result
		_, v.err = fmt.Fscanln(v.out, &result)
	}
	return result
}

func (v *victim) finish() error { return errors.Join(v.err, v.end()) }

func middle(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// gaps compares stretches of 5 s, each of which includes one of the logger's reviews of its threads.
func (b *bench) gaps() error {
	lost := map[bool][]float64{}
	for _, monitored := range slices.Repeat([]bool{false, true}, 4) {
		v := b.startVictim("gaps", monitored)
		if monitored {
			v.runFor(attachSec)
		}
		lost[monitored] = append(lost[monitored], 100*v.runFor(5), 100*v.runFor(5))
		if err := v.finish(); err != nil {
			return err
		}
		if samples, _ := profileIn(v.log()); monitored && samples == 0 {
			return errors.New("the compute loop was not sampled")
		}
	}
	with, without := middle(lost[true]), middle(lost[false])
	fmt.Printf("  a compute loop loses %.3f%% of its time with jobmon (%.3f), and %.3f%% without (%.3f): %.3f%% more %s\n",
		with, lost[true], without, lost[false], with-without, b.verdict(with-without <= 0.1, "at most 0.1%"))
	return nil
}

// slowdown lets two copies take short turns on one CPU, so that the machine's changes of speed affect both alike.
func (b *bench) slowdown(workload, title string) error {
	plain, monitored := b.startVictim(workload, false), b.startVictim(workload, true)
	monitored.runFor(attachSec)
	var ratios []float64
	for range 500 {
		ratios = append(ratios, monitored.runFor(0.02)/plain.runFor(0.02))
	}
	if err := errors.Join(plain.finish(), monitored.finish()); err != nil {
		return err
	}
	slower := 100 * (middle(ratios) - 1)
	fmt.Printf("  %s is %.2f%% slower %s\n", title, slower, b.verdict(slower <= 1, "at most 1%"))
	return nil
}

// perfBeside runs as an ordinary user, because root has no limit on locked memory.
func (b *bench) perfBeside() error {
	const nobody = 65534
	const script = `for i in $(seq 16); do echo 5 | "$0" gaps >/dev/null & done; sleep 3
		echo 1 | perf record -q -o perf.data "$0" gaps >/dev/null && perf script -i perf.data | wc -l; wait`
	if _, err := exec.LookPath("perf"); err != nil {
		return fmt.Errorf("%w; install linux-perf", err)
	}
	dir, err := os.MkdirTemp(b.scratch, "job-")
	if err != nil {
		return err
	}
	cmd := exec.Command(b.jobmon, "run", "--strict", "--quiet", "--dir", dir, "--", "sh", "-c", script, b.victimPath())
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(plainEnv(), "HOME="+dir), os.Stderr
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		err = errors.Join(os.Chmod(b.scratch, 0o755), os.Chown(dir, nobody, nobody))
	}
	out, runErr := cmd.Output()
	if err := errors.Join(err, runErr); err != nil {
		return err
	}
	theirs := 0
	_, _ = fmt.Sscan(string(out), &theirs) // there is no number if perf failed
	ours, _ := profileIn((&job{dir: dir}).log())
	fmt.Printf("  perf record took %d samples beside jobmon's %d %s\n", theirs, ours, b.verdict(theirs > 0 && ours > 0, "both work"))
	return nil
}

// profileIn returns the samples of a log's profile, and the bytes that it takes.
func profileIn(log string) (samples uint64, bytes int) {
	for line := range strings.Lines(log) {
		var window schema.ProfileWindow
		if json.Unmarshal([]byte(line), &window) == nil && window.Event == schema.EventProfile {
			samples, bytes = samples+window.Samples, bytes+len(line)
		}
	}
	return samples, bytes
}
