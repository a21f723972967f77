// Package programs runs real MPI, OpenMP and Python programs under jobmon, and checks what jobsum says of them.
// The tests take minutes and need two idle CPUs, so only "make test-programs" runs them.
package programs

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// bin holds the commands, and the programs that the tests compile.
var bin string //nolint:gochecknoglobals // TestMain sets it once

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "jobmon-programs-"); err == nil {
		if err = os.Chmod(bin, 0o755); err == nil {
			err = rig.Build(bin)
		}
	}
	status := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(bin)
	os.Exit(status)
}

// need ends the test unless a command succeeds, and names the Debian package that it lacks.
func need(t *testing.T, debianPackage string, argv ...string) {
	t.Helper()
	if exec.Command(argv[0], argv[1:]...).Run() != nil {
		rig.Unavailable(t, "install "+debianPackage)
	}
}

// compile runs a compiler's command line, and returns the program's path.
func compile(t *testing.T, name string, argv ...string) string {
	t.Helper()
	program := filepath.Join(bin, name)
	if out, err := exec.Command(argv[0], append(argv[1:], "-O2", "-o", program)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", argv, err, out)
	}
	return program
}

// A job is a command that has run under jobmon.
type job struct {
	schema.Merged // as jobsum gives it
	dir, output   string
}

// run runs a command under jobmon, as an ordinary user and in a directory of its own. The command may fail.
func run(t *testing.T, argv ...string) job {
	t.Helper()
	const nobody = 65534
	dir, err := os.MkdirTemp(bin, "job-")
	rig.Must(t, err)
	cmd := exec.Command(filepath.Join(bin, "jobmon"), append([]string{"run", "--strict", "--dir", dir, "--"}, argv...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin:" + bin, "HOME=" + dir}
	if os.Getuid() == 0 {
		rig.Must(t, os.Chown(dir, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	output, _ := cmd.CombinedOutput()
	j := job{dir: dir, output: string(output)}
	rig.Must(t, json.Unmarshal([]byte(j.jobsum(t, "show", "--json")), &j.Merged))
	return j
}

// jobsum runs a command of jobsum's on the job.
func (j job) jobsum(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command(filepath.Join(bin, "jobsum"), append(args, "--dir", j.dir)...).Output()
	if err != nil {
		t.Fatalf("jobsum %v: %v; the job printed:\n%s", args, err, j.output)
	}
	return string(out)
}

// advice returns the advice with a code, or nil.
func (j job) advice(code string) *schema.Advice {
	if i := slices.IndexFunc(j.Advice, func(a schema.Advice) bool { return a.Code == code }); i >= 0 {
		return &j.Advice[i]
	}
	return nil
}
