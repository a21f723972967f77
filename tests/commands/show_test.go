package commands

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// window is a bash in a tmux of its own: a real terminal, whose screen can be read.
type window struct{ *bench }

func (b *bench) openWindow(columns, lines int) window {
	if _, err := exec.LookPath("tmux"); err != nil {
		rig.Unavailable(b.T, "tmux is not installed")
	}
	w := window{b}
	b.env = append(b.env, "LANG=C.UTF-8")
	w.tmux(fmt.Sprintf("-f /dev/null new-session -d -x %d -y %d 'PS1=ready: exec bash --norc'", columns, lines))
	b.Cleanup(func() { w.tmux("kill-server") })
	w.await("ready:")
	return w
}

func (w window) tmux(args string) string {
	w.Helper()
	return w.run("tmux -u -S ./tmux.socket " + args).wantStatus(0).stdout
}

func (w window) enter(line string) { w.tmux("send-keys '" + line + "' Enter") }

// await returns the screen, with its colours, once it holds all the parts.
func (w window) await(parts ...string) (screen string) {
	w.Helper()
	rig.Eventually(w.T, fmt.Sprintf("the screen to show %q", parts), func() bool {
		screen = w.tmux("capture-pane -p -e")
		for _, part := range parts {
			if !strings.Contains(screen, part) {
				return false
			}
		}
		return true
	})
	return screen
}

func (w window) awaitModes(modes string) {
	w.Helper()
	rig.Eventually(w.T, modes, func() bool {
		return w.tmux("display -p 'second screen #{alternate_on}, cursor #{cursor_flag}, wrap #{wrap_flag}'") == modes+"\n"
	})
}

const taken, givenBack = "second screen 1, cursor 0, wrap 0", "second screen 0, cursor 1, wrap 1"

// runningJob runs until the file "stop" appears.
func (b *bench) runningJob() *script {
	job := b.start(`jobmon run --quiet --dir out --interval 0.2 --total-cpus 2 -- sh -c 'until [ -e stop ]; do sleep 0.1; done'`)
	b.awaitFile("out/*.manifest.json", "job_manifest")
	return job
}

func TestWatchAtATerminal(t *testing.T) {
	b := newBench(t)
	w, job := b.openWindow(70, 50), b.runningJob()
	w.enter("jobsum --watch out")
	w.await("running", "latest", "\x1b[38;5;")
	w.awaitModes(taken)

	w.tmux("resize-window -x 220 -y 9")
	w.await(strings.Repeat(" ", 77)+" latest", "more lines do not fit")
	w.tmux("resize-window -x 70 -y 50")

	w.tmux("send-keys C-z")
	w.awaitModes(givenBack)
	w.await("Stopped")
	w.enter("fg")
	w.awaitModes(taken)
	w.tmux("send-keys C-c")
	w.awaitModes(givenBack)
	w.await("running", "Scope")
	w.enter("echo status $?")
	w.await("status 130")

	w.enter("clear; NO_COLOR=1 jobsum --watch out; echo status $?")
	w.awaitModes(taken)
	b.write(map[string]string{"stop": ""})
	if screen := w.await("completed", "mean", "status 0"); strings.Contains(screen, "\x1b") {
		t.Errorf("NO_COLOR is not honoured: %q", screen)
	}
	w.awaitModes(givenBack)
	job.wait().wantStatus(0)
}

func TestWatchInAPipe(t *testing.T) {
	b := newBench(t)
	job, watch := b.runningJob(), b.start(`jobsum show --watch out | tee pages`)
	b.awaitFile("pages", ": running\n")
	b.write(map[string]string{"stop": ""})
	job.wait().wantStatus(0)
	pages := watch.wait().wantStatus(0).wantMessages().stdout
	if last := b.run(`jobsum out`).stdout; strings.Contains(pages, "\x1b") || !strings.HasSuffix(pages, "\n\n"+last) {
		t.Errorf("the pages do not end as jobsum's does:\n%s\n%s", pages, last)
	}
}

func TestShowFitsAPipeAndItsLocale(t *testing.T) {
	b := newBench(t)
	synth.Job{Nodes: 2, GPUs: 2}.Make(t, b.dir)
	for settings, width := range map[string]int{"LANG=C.UTF-8": 80, "LANG=C.UTF-8 COLUMNS=50": 50, "LANG=C.UTF-8 LC_ALL=C COLUMNS=120": 120} {
		shown, widest := b.run(settings+" jobsum").wantStatus(0).wantMessages().stdout, 0
		for line := range strings.SplitSeq(shown, "\n") {
			widest = max(widest, utf8.RuneCountInString(line))
		}
		rig.Between(t, settings+": the widest line", widest, width-1, width)
		want(t, settings+": ASCII only", len(shown) == utf8.RuneCountInString(shown), strings.Contains(settings, "LC_ALL=C"))
		want(t, settings+": escapes", strings.Contains(shown, "\x1b"), false)
	}
}
