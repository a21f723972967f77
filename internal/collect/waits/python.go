package waits

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

const (
	pySpy = "py-spy"
	// StacksTimeout is the time for all of a node's processes.
	StacksTimeout = 5 * time.Second

	maxPythons, maxFrames, maxFrameRunes = 8, 16, 120
)

// Pythons returns the processes whose stacks are to be read: none unless py-spy is on PATH, and else
// a few Python processes, spread evenly from the oldest to the newest.
func Pythons(fs procfs.FS, env scheduler.Env, members []procfs.Member) (pids []int) {
	var all []int
	executables := map[string]string{} // by name, so that many ranks take one look
	for _, m := range members {
		if executables[m.Name()] == "" {
			executables[m.Name()] = fs.Executable(m.PID)
		}
		if strings.HasPrefix(executables[m.Name()], "python") {
			all = append(all, m.PID)
		}
	}
	if len(all) == 0 {
		return nil
	}
	if _, err := env.Program(pySpy); err != nil {
		return nil
	}
	for i := range min(len(all), maxPythons) {
		pids = append(pids, all[max(i, i*(len(all)-1)/(maxPythons-1))])
	}
	return pids
}

// Stacks runs py-spy on each process in turn, until the timeout. reason is that of the first failure.
func Stacks(env scheduler.Env, pids []int, timeout time.Duration) (stacks []schema.Stack, reason string) {
	stacks = []schema.Stack{}
	deadline := time.Now().Add(timeout)
	for _, pid := range pids {
		left := time.Until(deadline).Round(time.Millisecond)
		if left <= 0 {
			return stacks, cmp.Or(reason, fmt.Sprintf("%s did not read all processes in %v", pySpy, timeout))
		}
		out, err := env.Output(left, pySpy, "dump", "--nonblocking", "--json", "--pid", strconv.Itoa(pid))
		if err == nil {
			stacks, err = addDump(stacks, out)
		}
		if err != nil {
			reason = cmp.Or(reason, err.Error())
		}
	}
	return stacks, reason
}

// addDump takes only the names of functions and files from py-spy's output.
func addDump(stacks []schema.Stack, out string) ([]schema.Stack, error) {
	var threads []struct {
		Frames []struct {
			Name     string `json:"name"`
			Filename string `json:"filename"`
			Line     int    `json:"line"`
		} `json:"frames"`
	}
	if err := json.Unmarshal([]byte(out), &threads); err != nil {
		return stacks, fmt.Errorf("the output of %s cannot be read: %w", pySpy, err)
	}
	for _, thread := range threads {
		stack := schema.Stack{Threads: 1}
		for _, f := range thread.Frames[:min(len(thread.Frames), maxFrames)] {
			stack.Frames = append(stack.Frames, human.Clip(fmt.Sprintf("%s (%s:%d)", f.Name, path.Base(f.Filename), f.Line), maxFrameRunes))
		}
		if stack.Frames != nil {
			stacks = stall.AddStack(stacks, stack)
		}
	}
	return stacks, nil
}
