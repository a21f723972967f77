package relay

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestARelayGivesUpBeforeItsCommandDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &Relay{Hub: lifecycle.New(&config.Plan{}, 0), broadcast: &broadcast{}, launchers: &launchers{}}
		r.job.Dir = t.TempDir()
		began := time.Now()
		r.end(control.Request{Op: control.End}, onRequest)
		if waited, said := time.Since(began), r.Hub.TakeProblems(); waited >= timeout.CommandEnd || !strings.Contains(said[0], "had not ended") {
			t.Errorf("waited %v, and said %q", waited, said)
		}
	})
}

// A FIFO cannot be opened for writing until it has a reader.
func TestRequestsKeepTheirOrderAndWaitForNoFile(t *testing.T) {
	o := &broadcast{path: filepath.Join(t.TempDir(), "orders")}
	if err := syscall.Mkfifo(o.path, 0o600); err != nil {
		t.Fatal(err)
	}
	var sent string
	for i := range 100 {
		o.send(control.Request{Op: control.Mark, Name: fmt.Sprint(i)})
		sent += fmt.Sprintf("{\"op\":\"mark\",\"name\":\"%d\"}\n", i)
	}
	file, err := os.OpenFile(o.path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	<-o.appended
	got := make([]byte, 2*len(sent))
	if n, _ := file.Read(got); string(got[:n]) != sent {
		t.Errorf("the file holds %s", got[:n])
	}
}

// runLaunchers runs shell scripts as launchers, and waits for them.
func runLaunchers(t *testing.T, scripts ...string) *launchers {
	l := &launchers{execFailure: "execve()"}
	for _, script := range scripts {
		l.commands = append(l.commands, exec.Command("sh", "-c", script))
	}
	if err := l.start(); err != nil {
		t.Fatal(err)
	}
	<-l.exited
	return l
}

func TestAFailedNodeCountsOnce(t *testing.T) {
	fails := func(host string) string {
		return "echo '" + Notice{Host: host, Problem: "any words", Failed: true}.Encode() + "';"
	}
	for name, c := range map[string]struct {
		launchers []string
		nodes     int
		why       string
	}{
		"it reports, and its launcher exits": {[]string{fails("n2")}, 1, "jobmon on n2: any words"},
		"it cannot be run":                   {[]string{"echo 'srun: Warning: x'; echo 'execve(): denied'; exit 2"}, 1, "execve(): denied"},
		"its launcher only exits":            {[]string{"exit 3"}, 1, "sh ended with exit status 3"},
		"two nodes of one launcher":          {[]string{fails("n1") + fails("n2")}, 2, "jobmon on n1: any words"},
		"a launcher for each node":           {[]string{fails("n1"), "true"}, 2, "jobmon on n1: any words"},
	} {
		l := runLaunchers(t, c.launchers...)
		rig.Eventually(t, name, func() bool { return l.failedNodes() == c.nodes && l.whyFailed().Error() == c.why })
	}
}

func TestWarningsAreGivenOnceAndBriefly(t *testing.T) {
	l := &launchers{}
	l.noteLine(nil, "srun: error: a line of the launcher's own, with {braces}")
	for _, host := range []string{"n2", "n1"} {
		l.noteLine(nil, "0: "+Notice{Host: host, Problem: "not measuring: the words decide nothing"}.Encode())
	}
	for i := range 20 {
		l.noteLine(nil, Notice{Host: "n3", Problem: fmt.Sprint(i)}.Encode())
	}
	want := []string{"on n1, n2: not measuring: the words decide nothing", "and 13 more warnings from the nodes"}
	if !slices.Equal(slices.Delete(l.warnings.lines(), 1, maxWarnings), want) || l.failedNodes() != 0 {
		t.Errorf("%d nodes failed, and the warnings are %q", l.failedNodes(), l.warnings.lines())
	}
}

func FuzzNotices(f *testing.F) {
	f.Add("n1", "a: {b}\nc", true)
	f.Fuzz(func(t *testing.T, host, problem string, failed bool) {
		decodeNotice(problem)
		sent := Notice{"n" + strings.ToValidUTF8(host, ""), strings.ToValidUTF8(problem, ""), failed}
		if got, ok := decodeNotice(sent.Encode()); !ok || got != sent || strings.Contains(sent.Encode(), "\n") {
			t.Errorf("%+v came back as %+v", sent, got)
		}
	})
}

func TestAFileThatIsHeldOpenGivesEachRequestOnce(t *testing.T) {
	relay := &broadcast{path: filepath.Join(t.TempDir(), "orders")}
	if err := os.WriteFile(relay.path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	logger, got := orders{path: relay.path}, ""
	read := func(reopen bool) error { return logger.read(reopen, func(r control.Request) { got += r.Name }) }
	for _, name := range []string{"a", "b", "c"} {
		relay.send(control.Request{Op: control.Mark, Name: name})
		<-relay.appended
		if err := errors.Join(read(name == "b"), read(false)); err != nil {
			t.Fatal(err)
		}
	}
	relay.removeFile()
	if err := read(true); got != "abc" || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("read %q, and after its removal: %v", got, err)
	}
}
