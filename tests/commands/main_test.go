// Package commands tests the built programs as their users run them, on this
// machine's kernel. Schedulers are stand-ins here; tests/cluster has a real one.
package commands

import (
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

const binVariable = "JOBMON_TEST_BIN"

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "jobmon-bin-")
	if err == nil {
		defer func() { _ = os.RemoveAll(bin) }()
		err = rig.Build(bin)
	}
	if err != nil || os.Setenv(binVariable, bin) != nil {
		log.Panic(err)
	}
	// Under nohup, or in the background, the scripts would inherit these as ignored.
	for _, number := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(number) {
			signal.Notify(make(chan os.Signal, 1), number)
		}
	}
	m.Run()
}

// bench is a directory to run scripts in, with no scheduler's or user's settings.
type bench struct {
	*testing.T
	dir string
	env []string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	t.Parallel()
	return newBenchAlone(t)
}

// newBenchAlone is for a test that others could feel.
func newBenchAlone(t *testing.T) *bench {
	t.Helper()
	// Not t.TempDir, whose parent another user cannot enter.
	dir, err := os.MkdirTemp("", "jobmon-test-")
	rig.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	rig.Must(t, os.Chmod(dir, 0o777))
	path := dir + "/bin:" + os.Getenv(binVariable) + ":/usr/bin:/bin"
	// These tests may themselves be run in a batch job, whose cgroup is not theirs.
	b := &bench{T: t, dir: dir, env: []string{"PATH=" + path, "HOME=" + dir, "USER=ada", "TZ=UTC", "JOBMON_DISABLE=cgroup"}}
	b.env = append(b.env, rig.WatchForRaces(t)...)
	t.Cleanup(func() {
		if t.Failed() { // loggers have sessions of their own, and may be waiting for an end that will not come
			for _, pid := range b.ours() {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	})
	return b
}

func (b *bench) write(files map[string]string) { rig.WriteFiles(b.T, b.dir, files) }

func (b *bench) text(name string) string { return rig.Text(b.dir, name) }

func (b *bench) awaitFile(name, holding string) {
	b.Helper()
	rig.Eventually(b.T, name+" to hold "+holding, func() bool {
		paths, _ := filepath.Glob(filepath.Join(b.dir, name))
		return paths != nil && strings.Contains(rig.Text(paths[0]), holding)
	})
}

func (b *bench) job() rig.Job { b.Helper(); return rig.ReadJob(b.T, b.dir) }

// shown returns what jobsum says of a job.
func (b *bench) shown(job string) schema.Merged {
	b.Helper()
	r := b.run("jobsum show --json " + job).wantStatus(0)
	rig.Validator(b.T, "merged")("jobsum's output", r.stdout)
	return rig.Decode[schema.Merged](b.T, r.stdout)
}

// script is a bash script in a session of its own.
type script struct {
	*testing.T
	cmd            *exec.Cmd
	out, errs      strings.Builder
	stdout, stderr string
	status         int
}

func (b *bench) start(text string) *script {
	b.Helper()
	s := &script{T: b.T, cmd: exec.Command("bash", "-c", text)}
	s.cmd.Dir, s.cmd.Env, s.cmd.Stdout, s.cmd.Stderr = b.dir, b.env, &s.out, &s.errs
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	rig.Must(b.T, s.cmd.Start())
	b.Cleanup(func() {
		if s.cmd.ProcessState == nil {
			_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL)
		}
	})
	return s
}

// wait also waits for every process that holds the script's output.
func (s *script) wait() *script {
	_ = s.cmd.Wait()
	s.stdout, s.stderr, s.status = s.out.String(), s.errs.String(), s.cmd.ProcessState.ExitCode()
	return s
}

func (b *bench) run(text string) *script { b.Helper(); return b.start(text).wait() }

// cpuSeconds is the kernel's own count for the script and all that it waited for. No job within it can have used more.
func (s *script) cpuSeconds() float64 {
	return (s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()).Seconds()
}

func (s *script) wantStatus(status int) *script {
	s.Helper()
	if s.status != status {
		s.Fatalf("%s\nended with %v, want status %d\n%s%s", s.cmd.Args[2], s.cmd.ProcessState, status, s.stdout, s.stderr)
	}
	return s
}

func (s *script) wantStdout(text string) *script {
	s.Helper()
	if s.stdout != text {
		s.Errorf("%s\nprinted %q, want %q\n%s", s.cmd.Args[2], s.stdout, text, s.stderr)
	}
	return s
}

// wantMessages wants one line on standard error for each of parts, and holding it.
func (s *script) wantMessages(parts ...string) *script {
	s.Helper()
	if !linesHold(s.stderr, parts) {
		s.Errorf("%s\nsaid:\n%swant lines with: %q", s.cmd.Args[2], s.stderr, parts)
	}
	return s
}

// linesHold passes over the closing advice unless it is asked for, since that depends on how long a job took and what else ran.
func linesHold(text string, parts []string) bool {
	lines := slices.Collect(strings.Lines(text))
	if !strings.Contains(strings.Join(parts, " "), "advice") {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			return strings.HasPrefix(line, "jobmon: advice so far") || strings.HasPrefix(line, "jobmon: jobsum may have advice")
		})
	}
	return slices.EqualFunc(lines, parts, func(line, part string) bool {
		return strings.Contains(line, part) && strings.HasSuffix(line, "\n")
	})
}

func (s *script) wantSaid(parts ...string) *script {
	s.Helper()
	if missing := missingParts(s.stdout, parts); missing != nil {
		s.Errorf("%s does not say %q:\n%s", s.cmd.Args[2], missing, s.stdout)
	}
	return s
}

// missingParts returns the parts that a text lacks, however it is wrapped or aligned.
func missingParts(text string, parts []string) (missing []string) {
	text = strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			missing = append(missing, part)
		}
	}
	return missing
}

// ours returns the jobmon processes that a bench has started, known by its HOME.
func (b *bench) ours() (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		if rig.Text(path, "comm") == "jobmon\n" && strings.Contains(rig.Text(path, "environ"), "HOME="+b.dir+"\x00") {
			pid, _ := strconv.Atoi(filepath.Base(path))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (b *bench) wantNothingLeft() {
	b.Helper()
	rig.Eventually(b.T, "every jobmon to end", func() bool { return b.ours() == nil })
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s = %v, want %v", what, got, wanted)
	}
}

// jobID is a number that no other test's job has: loggers are found by it, across the machine.
func (b *bench) jobID() string { return b.dir[strings.LastIndex(b.dir, "-")+1:] }
