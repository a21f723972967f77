package daemon

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// Spawn starts this program again, which then does what "jobmon node" does.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "node" {
		if RunEncoded(os.Args[3], os.Environ()) != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func TestASpawnedLoggerIsDetachedAndOutlastsOtherSignalsThanTERM(t *testing.T) {
	p := &config.Plan{Role: config.Local, Host: "n1", Dir: t.TempDir()}
	p.Job.Identity.JobID, p.Job.Booking.Scheduler, p.Job.Nodes = "7", scheduler.None, []scheduler.Node{{Name: "n1"}}
	var pipe [2]int // inherited, as a job script's descriptors are
	rig.Must(t, syscall.Pipe(pipe[:]))
	inherited, err := unix.FcntlInt(uintptr(pipe[1]), unix.F_DUPFD, 20)
	rig.Must(t, errors.Join(err, syscall.Close(pipe[1])))
	listener, err := control.Listen(Address(p, control.Logger))
	rig.Must(t, err)
	pid, err := Spawn(p, listener, nil)
	rig.Must(t, errors.Join(err, syscall.Close(inherited)))
	logger, _ := os.FindProcess(pid)
	defer func() { _ = logger.Kill(); _, _ = logger.Wait() }()

	conn, err := control.Dial(Address(p, control.Logger), os.Getuid())
	rig.Must(t, err)
	defer conn.Close()
	_, err = conn.Call(control.Request{Op: control.Attach}, time.Minute)
	rig.Must(t, errors.Join(err, syscall.SetNonblock(pipe[0], true)))
	if n, err := syscall.Read(pipe[0], make([]byte, 1)); n != 0 || err != nil {
		t.Errorf("the logger holds its caller's pipe open: %v", err)
	}
	if session, _ := unix.Getsid(pid); session != pid {
		t.Errorf("process %d is in session %d", pid, session)
	}
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE} {
		rig.Must(t, logger.Signal(signal))
	}
	reply, err := conn.Call(control.Request{Op: control.Leave, Exit: new(schema.ExitOf(new(3)))}, time.Minute)
	if err != nil || !reply.Ended || reply.Final {
		t.Errorf("got %+v, %v", reply, err)
	}
	rig.ReadJob(t, p.Dir).Whole(t, "failed with exit status 3", "n1")
}

func TestAStuckBackendIsLeftBehindOnlyAfterTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, stuck, began := lifecycle.New(&config.Plan{Role: config.Site}, 0), make(chan []string), time.Now()
		defer close(stuck)
		time.AfterFunc(time.Hour, func() { h.End(nil) })
		if supervise(func() []string { return <-stuck }, h); time.Since(began) != time.Hour+timeout.Exit {
			t.Errorf("waited %v", time.Since(began))
		}
	})
}

func TestOnlyAFailureToStartIsReportedAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, got := &config.Plan{Role: config.Launched}, []string{}
		h := lifecycle.New(p, 0)
		reportRest := reportProblems(h, p, func(problem string, failed bool) { got = append(got, fmt.Sprint(problem, " ", failed)) })
		h.Report("early")
		h.Fail(io.EOF)
		synctest.Wait()
		h.Report("late")
		h.Close(nil)
		if want := []string{"early false", "not measuring: EOF true", "late false"}; !reportRest() || !slices.Equal(got, want) {
			t.Errorf("reported %q", got)
		}
	})
}

func TestAHubThatNeverStartsLeavesItsProblemsToTheEpilogue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &config.Plan{Role: config.Site}
		h := lifecycle.New(p, 0)
		reportProblems(h, p, func(problem string, _ bool) { t.Errorf("%q went to syslog", problem) })
		h.Report("the directory hangs")
		h.Close(nil)
		synctest.Wait()
	})
}

func TestLookingUpAJobsUser(t *testing.T) {
	dir, me := t.TempDir(), os.Geteuid()
	rig.WriteFiles(t, dir, map[string]string{
		"id":     fmt.Sprintf("#!/bin/sh\ncase $1$3 in -uada) echo %d;; -Gada) echo 20 30;; *) exit 1;; esac\n", me),
		"getent": "#!/bin/sh\n[ $3 = lab ] && echo lab:x:30:1234,ada\n",
	})
	for _, name := range []string{"id", "getent"} {
		rig.Must(t, os.Chmod(filepath.Join(dir, name), 0o755))
	}
	for want, owner := range map[string]scheduler.Owner{
		fmt.Sprintf("{%d 20 [20 30]} <nil>", me): {User: "ada"},
		fmt.Sprintf("{%d 30 [20 30]} <nil>", me): {User: "ada", Group: "lab"},
		fmt.Sprintf("{%d 40 []} <nil>", me):      {UID: &me, GID: new(40)},
		`cannot look up the user "bob"`:          {User: "bob"},
		`cannot look up the group "none"`:        {User: "ada", Group: "none"},
		"cannot look up the group of the user":   {UID: &me},
	} {
		account, err := lookUp(owner, scheduler.Env{"PATH=" + dir})
		if got := fmt.Sprint(account, " ", err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPlanThatIsNotJSONIsRefused(t *testing.T) {
	if err := RunEncoded("plan.json", nil); err == nil || errors.Is(err, ErrReported) {
		t.Errorf("got %v", err)
	}
}
