package commands

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/tests/rig"
)

// atTerminal starts an interactive bash on a pseudo-terminal, and returns its keyboard.
func (b *bench) atTerminal() (typeIn func(string)) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	rig.Must(b.T, err)
	rig.Must(b.T, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	rig.Must(b.T, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	rig.Must(b.T, err)
	defer terminal.Close()
	shell := exec.Command("bash", "--norc", "--noediting", "-i")
	shell.Dir, shell.Env, shell.Stdin, shell.Stdout, shell.Stderr = b.dir, b.env, terminal, terminal, terminal
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	rig.Must(b.T, shell.Start())
	screen, err := os.Create(b.dir + "/screen")
	rig.Must(b.T, err)
	go func() { _, _ = io.Copy(screen, master); _ = screen.Close() }()
	b.Cleanup(func() {
		if b.Failed() {
			b.Logf("the terminal shows:\n%s", b.text("screen"))
		}
		_, _, _ = shell.Process.Kill(), shell.Wait(), master.Close()
	})
	return func(keys string) {
		_, err := master.WriteString(keys)
		rig.Must(b.T, err)
	}
}

func TestAtATerminal(t *testing.T) {
	b := newBench(t)
	b.write(map[string]string{"loop": `#!/bin/bash
for i in 1 2; do
	jobmon run -- sh -c 'echo $$ >pid; echo ready >>got; read -r line; echo "$line" >>got; read -r line'
done`})
	typeIn := b.atTerminal()
	typeIn("PROMPT_COMMAND='echo \"status $?\" >>got'\n./loop\n")
	expected := "status 0\nready\n"
	for _, step := range [][2]string{
		{"\x1a", "status 148\n"}, // Ctrl-Z stops it all
		{"fg\ntyped\n", "typed\n"},
		{"\x03", "status 130\n"}, // Ctrl-C ends the loop, and not just this round of it
	} {
		b.awaitFile("got", expected)
		if strings.HasPrefix(step[0], "fg") { // until it has stopped, its read would take the first key
			rig.Eventually(t, "the command to stop", func() bool {
				return strings.Contains(rig.Text("/proc", strings.TrimSpace(b.text("pid")), "stat"), ") T ")
			})
		}
		typeIn(step[0])
		expected += step[1]
	}
	b.awaitFile("got", expected)
	b.job().Whole(t, "terminated: SIGINT")
}
