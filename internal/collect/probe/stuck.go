package probe

import (
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// awaitStuck waits while a probe that an earlier logger killed is still stuck in the driver. Otherwise
// each region of a script would leave another process that cannot be killed. It reports false if the
// job ends first.
func (p *supervisor) awaitStuck(ctx context.Context) bool {
	began, reported := time.Now(), false
	for pid := findStuck("/proc"); pid != ""; {
		if time.Since(began) > p.timeout && !reported { // a healthy driver can take some seconds to release a process
			reported = true
			p.asking.Store(false)
			p.send(ctx, Arrival{reply: failure("an earlier jobmon-probe (process %s) is stuck in the GPU driver", pid)})
		}
		if reported && !p.sleep(p.timeout) {
			return false
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(reapWait / 4):
		}
		if !isStuck("/proc", pid) {
			pid = findStuck("/proc")
		}
	}
	return true
}

func findStuck(proc string) (pid string) {
	entries, _ := os.ReadDir(proc) // without /proc, none can be found
	for _, entry := range entries {
		if name := entry.Name(); name[0] >= '1' && name[0] <= '9' && isStuck(proc, name) {
			return name
		}
	}
	return ""
}

// isStuck reports whether pid is a probe of this user's that has been killed, and has a thread that has not ended.
func isStuck(proc, pid string) bool {
	if name, _ := os.ReadFile(proc + "/" + pid + "/comm"); string(name) != Program+"\n" { // it may have ended
		return false
	}
	status, _ := os.ReadFile(proc + "/" + pid + "/status") // likewise
	field := map[string]string{}
	for line := range strings.Lines(string(status)) {
		if words := strings.Fields(line); len(words) > 1 {
			field[words[0]] = words[1]
		}
	}
	pending, _ := strconv.ParseUint(field["ShdPnd:"], 16, 64) // without the line, no signal is pending
	killed, ended := pending&(1<<(syscall.SIGKILL-1)) != 0, field["State:"] == "Z" && field["Threads:"] == "1"
	return field["Uid:"] == strconv.Itoa(os.Getuid()) && killed && !ended
}
