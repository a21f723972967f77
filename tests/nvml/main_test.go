package nvml

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

const builtVariable = "JOBMON_TEST_NVML"

func TestMain(m *testing.M) {
	if _, err := exec.LookPath("cc"); err == nil {
		dir, err := os.MkdirTemp("", "jobmon-nvml-")
		if err == nil {
			defer func() { _ = os.RemoveAll(dir) }()
			_, err = Build(dir)
		}
		if err != nil || os.Setenv(builtVariable, dir) != nil {
			log.Panic(err)
		}
	}
	m.Run()
}

func built(t *testing.T) string {
	t.Helper()
	if os.Getenv(builtVariable) == "" {
		rig.Unavailable(t, "the stand-in needs a C compiler")
	}
	return os.Getenv(builtVariable)
}

// session is a probe that is asked for readings as a logger would ask.
type session struct {
	*testing.T
	dir      string
	requests *json.Encoder
	replies  *json.Decoder
	errs     strings.Builder
}

// open starts a probe on a driver that lacks some symbols.
func open(t *testing.T, lacking []string, scene ...string) *session {
	t.Helper()
	library := built(t)
	if lacking != nil {
		library = t.TempDir()
		rig.Must(t, Library{built(t) + "/standin.o"}.Link(library, lacking...))
	}
	return start(t, exec.Command(built(t)+"/jobmon-probe", wire.ServeFlag), library, scene...)
}

func start(t *testing.T, cmd *exec.Cmd, library string, scene ...string) *session {
	t.Helper()
	s := &session{T: t, dir: t.TempDir()}
	rig.Must(t, Show(s.dir, scene...))
	cmd.Env, cmd.Stderr = Env(library, s.dir), &s.errs
	input, err := cmd.StdinPipe()
	rig.Must(t, err)
	output, err := cmd.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, cmd.Start())
	t.Cleanup(func() {
		input.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the probe ended with %v: %s", err, &s.errs)
		}
	})
	s.requests, s.replies = json.NewEncoder(input), json.NewDecoder(output)
	return s
}

func (s *session) ask(request wire.Request) (reply wire.Reply) {
	s.Helper()
	request.Version, request.Source = wire.Version, schema.SourceGPU
	rig.Must(s.T, s.requests.Encode(request))
	rig.Must(s.T, s.replies.Decode(&reply))
	return reply
}

// read takes a reading of every GPU that the environment admits.
func (s *session) read(env ...string) wire.Reply {
	s.Helper()
	return s.ask(wire.Request{Masks: []gpumask.Mask{known.GPUMask(env)}, Health: true})
}

// readTwice leaves GPM the time that it needs between samples.
func (s *session) readTwice(env ...string) wire.Reply {
	s.Helper()
	if first := s.read(env...); first.Final {
		return first
	}
	time.Sleep(130 * time.Millisecond)
	return s.read(env...)
}

// change replaces the scene, and returns the first reading that satisfies seen.
func (s *session) change(seen func(wire.Reply) bool, scene ...string) (reply wire.Reply) {
	s.Helper()
	rig.Must(s.T, Show(s.dir, scene...))
	rig.Eventually(s.T, "the change", func() bool { reply = s.ask(wire.Request{}); return seen(reply) })
	return reply
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s:\n%s", what, diff)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}
