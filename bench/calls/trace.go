package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// metadataCalls look up or change a name, or ask about a file, a directory or a file system.
const metadataCalls = "%file,%fstat,%statfs,fstatfs,getdents64"

// A trace is a program that runs under strace, with all that it starts.
type trace struct {
	*exec.Cmd
	dir, log string
}

func (b *bench) trace(calls string, argv ...string) *trace {
	t := &trace{dir: b.dir, log: filepath.Join(b.bin, "strace")}
	t.Cmd = exec.Command("strace", append([]string{"-f", "-y", "-qq", "--seccomp-bpf", "-e", "trace=" + calls, "-o", t.log}, argv...)...)
	t.Dir, t.Env = b.dir, []string{"PATH=" + b.bin + ":" + os.Getenv("PATH")}
	t.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return t
}

func (t *trace) stop() {
	_ = syscall.Kill(-t.Process.Pid, syscall.SIGTERM) // it may have ended
	_ = t.Wait()
}

// count returns the calls so far that name a file in the directory and have some text, and the sum of their results.
func (t *trace) count(text string) (calls, sum int) {
	log, err := os.Open(t.log)
	if err != nil {
		return 0, 0
	}
	defer log.Close()
	begun := map[string]string{} // by thread, where another's call came between
	for lines := bufio.NewScanner(log); lines.Scan(); {
		thread, line, _ := strings.Cut(lines.Text(), " ")
		if strings.HasSuffix(line, "<unfinished ...>") {
			begun[thread] = line
			continue
		}
		line = begun[thread] + line
		delete(begun, thread)
		if line = strings.ReplaceAll(line, "AT_FDCWD<"+t.dir, ""); strings.Contains(line, t.dir) && strings.Contains(line, text) {
			_, result, _ := strings.CutLast(line, " = ")
			n, _ := strconv.Atoi(result)
			calls, sum = calls+1, sum+n
		}
	}
	return calls, sum
}
