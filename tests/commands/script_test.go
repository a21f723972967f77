package commands

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/tests/rig"
)

// TestScripts runs the transcripts in testdata/script. The README there lists their commands.
func TestScripts(t *testing.T) {
	t.Parallel()
	deadline, _ := t.Deadline()
	testscript.RunT(scriptT{t}, testscript.Params{
		Dir: "testdata/script", Deadline: deadline, RequireUniqueNames: true, Setup: setUpScript,
		Cmds: map[string]scriptCommand{
			"jobmon": program("jobmon"), "jobsum": program("jobsum"), "bash": program("bash", "-e", "-o", "pipefail", "-c"),
			"status": command(1, transcript.status), "shown": command(0, transcript.showJSON), "job": command(1, transcript.readJob),

			"prints": command(0, transcript.prints), "says": command(1, transcript.says), "messages": command(0, transcript.messages),
			"json": command(2, transcript.json), "nothing-left": command(0, func(s transcript, _ []string) { s.bench.wantNothingLeft() }),

			"synth": command(1, transcript.synth), "released-job": command(0, transcript.releasedJob), "slurm-job": command(1, transcript.slurmJob),
			"history": command(0, func(s transcript, _ []string) { s.bench.writeHistory() }),
			"need":    command(1, func(s transcript, programs []string) { s.bench.need(programs...) }),
		},
	})
}

// scriptT lets a script's commands reach its *testing.T, which testscript.Run hides.
type scriptT struct{ *testing.T }

func (t scriptT) Run(name string, test func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { test(scriptT{t}) })
}

func (scriptT) Verbose() bool { return testing.Verbose() }

type benchKey struct{}

// setUpScript moves a script and its files to a bench, where it runs as the Go tests do.
func setUpScript(env *testscript.Env) error {
	b := newBenchAlone(env.T().(scriptT).T) // testscript has made it parallel
	env.Values[benchKey{}], env.Cd = b, b.dir
	env.Vars = slices.Concat(b.env, []string{"JOB_ID=" + b.jobID(), "VERSION=" + version.Number})
	return fs.WalkDir(os.DirFS(env.WorkDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			b.write(map[string]string{name: rig.Text(env.WorkDir, name)})
		}
		return err
	})
}

// transcript is a script that is being run.
type transcript struct {
	*testscript.TestScript
	bench *bench
}

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

func command(minArgs int, run func(transcript, []string)) scriptCommand {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("this command takes no !, and at least %d arguments", minArgs)
		}
		s := transcript{ts, ts.Value(benchKey{}).(*bench)}
		if run(s, args); s.bench.Failed() {
			ts.Fatalf("a check failed")
		}
	}
}

func program(words ...string) scriptCommand {
	return command(0, func(s transcript, args []string) { s.run(0, slices.Concat(words, args)) })
}

// run gives the program a session of its own, so that no other test's processes count as its job's.
func (s transcript) run(wanted int, words []string) {
	status := 0
	err := s.Exec("setsid", words...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		s.Check(err)
	}
	if status != wanted {
		s.Fatalf("the exit status is %d, want %d", status, wanted)
	}
}

func (s transcript) status(args []string) {
	wanted, err := strconv.Atoi(args[0])
	s.Check(err)
	if len(args) == 3 && args[1] == "bash" {
		args = slices.Insert(args, 2, "-e", "-o", "pipefail", "-c")
	}
	s.run(wanted, args[1:])
}

func (s transcript) showJSON(args []string) {
	s.run(0, append([]string{"jobsum", "show", "--json"}, args...))
	rig.Validator(s.bench.T, "merged")("jobsum's output", s.ReadFile("stdout"))
}

func (s transcript) readJob(args []string) {
	job := rig.ReadJob(s.bench.T, s.MkAbs(args[0]))
	if len(args) > 1 {
		job.Whole(s.bench.T, args[1])
	}
	s.Check(json.NewEncoder(s.Stdout()).Encode(job))
}

func (s transcript) prints(lines []string) {
	wanted := strings.Join(append(lines, ""), "\n")
	if got := s.ReadFile("stdout"); got != wanted {
		s.Fatalf("stdout is %q, want %q", got, wanted)
	}
}

func (s transcript) says(parts []string) {
	if missing := missingParts(s.ReadFile("stdout"), parts); missing != nil {
		s.Fatalf("stdout does not say %q", missing)
	}
}

func (s transcript) messages(parts []string) {
	if !linesHold(s.ReadFile("stderr"), parts) {
		s.Fatalf("want one line of stderr for each of %q", parts)
	}
}

// json compares what a jq filter finds in stdout with the other arguments. Strings are given without quotes.
func (s transcript) json(args []string) {
	query, err := gojq.Parse(args[0])
	s.Check(err)
	var got []string
	for results := query.Run(rig.Decode[any](s.bench.T, s.ReadFile("stdout"))); ; {
		result, more := results.Next()
		if !more {
			break
		}
		switch result := result.(type) {
		case error:
			s.Check(result)
		case string:
			got = append(got, result)
		default:
			text, err := gojq.Marshal(result)
			s.Check(err)
			got = append(got, string(text))
		}
	}
	if !slices.Equal(got, args[1:]) {
		s.Fatalf("got %q, want %q", got, args[1:])
	}
}
