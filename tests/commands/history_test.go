package commands

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// writeHistory writes, below jobs/, the jobs that docs/guide.md#many-jobs shows.
func (b *bench) writeHistory() {
	b.Helper()
	write := func(id, user, project, name string, day int, hours time.Duration, cpu float64, job synth.Job) {
		job.Identity = schema.Identity{JobID: id, UserID: user, Project: project, JobName: name, Queue: "normal"}
		if job.GPUs > 0 {
			job.Queue = "gpuvolta"
		}
		job.Start, job.Duration, job.Interval, job.Summaries = synth.DefaultStart().AddDate(0, 0, day), hours*time.Hour, 30*time.Minute, true
		job.Shape = func(_ int, _ time.Duration, l *synth.Load) { l.CPU, l.Memory, l.GPUBusy = cpu, 0.125, 0.5 }
		job.Make(b.T, filepath.Join(b.dir, "jobs", user))
	}
	write("98", "user1", "ab12", "ocean", 0, 10, 0.875, synth.Job{Nodes: 2, CPUs: 48})
	write("101", "user1", "ab12", "regrid", 3, 4, 0.125, synth.Job{CPUs: 48, ExitStatus: 1})
	write("102", "user2", "cd34", "train", 31, 2, 0.25, synth.Job{CPUs: 24, GPUs: 2})
	write("103", "user2", "ab12", "post", 32, 3, 0.5, synth.Job{CPUs: 4, Killed: map[int]time.Duration{0: 2 * time.Hour}})
	for i, cpu := range []float64{0.25, 0.5, 1} {
		write(fmt.Sprint(112-i), "user2", "ab12", "sweep", 33, 1, cpu, synth.Job{CPUs: 4, ArrayJobID: "110", ArrayIndex: &i})
	}
}

func (b *bench) need(programs ...string) {
	b.Helper()
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err != nil {
			rig.Unavailable(b.T, program+" is not installed")
		}
		rig.Must(b.T, os.MkdirAll(b.dir+"/bin", 0o755))
		rig.Must(b.T, os.Symlink(path, b.dir+"/bin/"+program))
	}
}

func (b *bench) listed(flags string) (ids string) {
	b.Helper()
	var all []string
	for _, row := range rig.Decode[[]history.Row](b.T, b.run("jobsum ls --json "+flags).wantStatus(0).stdout) {
		all = append(all, row.JobID)
	}
	return strings.Join(all, " ")
}

func closeTo(t *testing.T, what string, got, wanted float64) {
	t.Helper()
	rig.Between(t, what, got, wanted-1e-6*math.Abs(wanted), wanted+1e-6*math.Abs(wanted))
}

// documented returns the blocks of one language in what the docs say of many jobs.
func documented(language string) (blocks []string) {
	_, guide, _ := strings.Cut(rig.Text(rig.Top(), "docs/guide.md"), "## Many jobs")
	for _, rest := range strings.Split(guide+rig.Text(rig.Top(), "docs/reference/history.md"), "```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "```")
		blocks = append(blocks, block)
	}
	return blocks
}

// documentedScript returns the manual's shell example that begins with a command. It panics if there is none.
func documentedScript(command string) string {
	scripts := documented("sh")
	return scripts[slices.IndexFunc(scripts, func(script string) bool { return strings.HasPrefix(script, command) })]
}

func TestHistoryTheManualsTranscriptsAreTrue(t *testing.T) {
	b := newBench(t)
	b.writeHistory()
	want(t, "transcripts", len(documented("console")), 2)
	for _, transcript := range documented("console") {
		command, output, _ := strings.Cut(strings.TrimPrefix(transcript, "$ "), "\n")
		b.run("COLUMNS=120 " + command).wantStatus(0).wantStdout(output).wantMessages()
	}
}

func TestHistoryUsageNamesWhatIsBrokenAndCountsTheRest(t *testing.T) {
	b := newBench(t)
	b.writeHistory()
	const usage = "jobsum usage jobs --by project --json --rates nci-gadi"
	whole := b.run(usage).wantStatus(0).wantMessages().stdout
	totals := rig.Decode[[]history.Total](t, whole)
	ab12, cd34 := totals[0], totals[1]
	want(t, "ab12", fmt.Sprint(ab12.Project, " ", ab12.Jobs, *ab12.CPUCoreHours, *ab12.ReservedCoreHours, *ab12.SU), "ab12 6 875 1172 2344")
	closeTo(t, "its efficiency", *ab12.CPUEfficiencyPct, 100*875.0/1172)
	want(t, "cd34", fmt.Sprint(cd34.Jobs, *cd34.GPUHours, *cd34.SU), "1 4 144")
	want(t, "its idle SU", *cd34.IdleSU, *b.shown("102 --dir jobs/user2 --rates nci-gadi").Cost.IdleSU)

	// Whichever way a job was merged, and whatever rates it was merged with.
	b.write(map[string]string{
		"jobs/user1/psutil_101.summary.json": "{", "jobs/psutil_7.manifest.json": "[]", "jobs/psutil_8.summary.json": "", "jobs/psutil_9_n1.log": "\x1b[31m\n",
	})
	asUser := ""
	if b.run("jobsum merge 98 --dir jobs/user1; rm jobs/user2/psutil_102.summary.json; mkdir -m 0 jobs/closed").wantStatus(0); os.Getuid() == 0 {
		asUser = "cp $(command -v jobsum) . && setpriv --reuid=4242 --regid=4242 --clear-groups ./"
	}
	b.run(asUser+usage).wantStatus(0).wantStdout(whole).wantMessages("jobs/psutil_9_n1.log: not a job's log", "jobs/psutil_7.manifest.json: ",
		"jobs/psutil_8.summary.json: the file is empty; left out", "jobs/closed: permission denied; left out", "psutil_101.summary.json: not JSON")

	synth.Job{JobName: "\x1b[2J", Queue: "odd", Duration: time.Second}.Make(t, b.dir+"/jobs")
	for _, command := range []string{"usage --by name", "ls"} {
		if out := b.run("jobsum " + command + " jobs --rates nci-gadi").stdout; strings.Contains(out, "\x1b") || !strings.Contains(out, `no queue "odd"`) {
			t.Errorf("%s printed:\n%q", command, out)
		}
	}
}

// The export waits at a pipe until the bar has been seen.
func TestHistoryALongWaitGetsABarOnlyOnATerminal(t *testing.T) {
	b := newBench(t)
	b.need("script")
	synth.Job{Duration: 3 * time.Second}.Make(t, b.dir)
	b.run("mkfifo pipe")
	export := b.start("TERM=xterm script -qefc 'jobsum export 1001 -o pipe' screen </dev/null")
	b.awaitFile("screen", "%")
	b.run("wc -l <pipe").wantStdout("4\n")
	if screen := export.wait().wantStatus(0).stdout; !strings.HasSuffix(screen, "\r\x1b[K") {
		t.Errorf("the bar is left on the screen: %q", screen)
	}
	b.run("jobsum export 1001 -o pipe & sleep 1.5; wc -l <pipe; wait").wantStdout("4\n").wantMessages()
}
