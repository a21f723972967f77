package relay

import (
	"fmt"
	"os"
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
)

func TestARelayGivesUpBeforeItsCommandDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &Relay{Hub: lifecycle.New(&config.Plan{}, 0), orders: &orders{}, fleet: &fleet{}}
		r.job.Dir = t.TempDir()
		began := time.Now()
		r.end(control.Request{Op: control.End})
		if waited, said := time.Since(began), r.Hub.Problems(); waited >= timeout.CommandEnd || !strings.Contains(said[0], "had not ended") {
			t.Errorf("waited %v, and said %q", waited, said)
		}
	})
}

// A FIFO cannot be opened for writing until it has a reader.
func TestOrdersKeepTheirOrderAndWaitForNoFile(t *testing.T) {
	o := &orders{path: filepath.Join(t.TempDir(), "orders")}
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

func TestTroublesAreToldOnceAndBriefly(t *testing.T) {
	var all troubles
	all.note("srun: error: a line of the launcher's own")
	for _, host := range []string{"n2", "n1"} {
		all.note(ComplaintPrefix + host + ": writing failed: no space")
	}
	for i := range 20 {
		all.note(fmt.Sprint(ComplaintPrefix, "n3: ", i))
	}
	told := all.all()
	if want := []string{"on n1, n2: writing failed: no space", "and 13 more warnings from the nodes"}; !slices.Equal(slices.Delete(told, 1, mostTroubles), want) {
		t.Errorf("told %q", all.all())
	}
}

func FuzzTroubles(f *testing.F) {
	f.Add("jobmon on n1: a: b\n0: jobmon on n2: a: b\njobmon on ")
	f.Fuzz(func(t *testing.T, text string) {
		var all troubles
		for line := range strings.Lines(text) {
			all.note(line)
		}
		if told := all.all(); len(told) > mostTroubles+1 {
			t.Errorf("told %q", told)
		}
	})
}
