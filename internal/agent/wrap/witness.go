package wrap

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// witness tells a signal that was sent to this process alone from one that was
// sent to its whole group, session or cgroup, and so reached the command too.
// The signal itself does not say. So a second child stands beside the command
// with every signal blocked: whatever is pending for it was sent to all.
//
// It is cat, waiting on a pipe from this process. That costs a few pages, and
// ends by itself whatever happens here. Without it, every signal is passed on.
type witness struct {
	pid  int
	pipe *os.File
	// pending is what earlier witnesses saw and no one has asked about yet.
	pending uint64
}

func newWitness() *witness {
	w := &witness{}
	w.summon()
	return w
}

func (w *witness) summon() {
	cat, err := exec.LookPath("cat")
	if err != nil {
		cat = "/bin/cat"
	}
	input, pipe, err := os.Pipe()
	if err != nil {
		return
	}
	defer input.Close()
	// A child inherits the signal mask of the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	if unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before) == nil {
		w.pid, _ = syscall.ForkExec(cat, []string{"cat"}, &syscall.ProcAttr{Dir: "/", Files: []uintptr{input.Fd(), input.Fd(), input.Fd()}})
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) // it has just worked
	}
	w.pipe = pipe
}

func (w *witness) pids() []int {
	if w.pid == 0 {
		return nil
	}
	return []int{w.pid}
}

// saw reports whether a signal has reached the witness since it was last asked.
func (w *witness) saw(number syscall.Signal) bool {
	if old := *w; old.read() != 0 {
		// What is pending never clears, so a new witness takes over. The old one
		// is read after that, which leaves no moment unwatched.
		w.summon()
		w.pending |= old.read()
		old.dismiss()
	}
	bit := uint64(1) << (number - 1)
	saw := w.pending&bit != 0
	w.pending &^= bit
	return saw
}

// forget drops what was sent before there was a command for it to reach.
func (w *witness) forget() {
	w.saw(syscall.SIGTERM)
	w.pending = 0
}

func (w *witness) read() uint64 {
	var buffer kernelfile.Buffer
	status, _ := buffer.ReadPath("/proc/" + strconv.Itoa(w.pid) + "/status") // none has seen nothing
	line, _ := kernelfile.After(status, "ShdPnd:")
	mask, _ := kernelfile.Field(line)
	pending, _ := strconv.ParseUint(string(mask), 16, 64)
	return pending
}

func (w *witness) dismiss() { _ = w.pipe.Close() } // there may be none
