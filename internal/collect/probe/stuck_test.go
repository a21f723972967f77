package probe

import (
	"fmt"
	"os"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestWhichProbeIsStuck(t *testing.T) {
	const kill = "0000000000000100"
	for what, c := range map[string]struct {
		name, state, pending string
		uid, threads         int
		want                 string
	}{
		"killed, with its first thread in the driver": {Program, "D", kill, os.Getuid(), 1, "7"},
		"killed, with another thread there":           {Program, "Z", kill, os.Getuid(), 2, "7"},
		"ended, and yet to be reaped":                 {Program, "Z", kill, os.Getuid(), 1, ""},
		"another logger's, at work":                   {Program, "D", "0000000000000000", os.Getuid(), 5, ""},
		"another user's":                              {Program, "D", kill, os.Getuid() + 1, 1, ""},
		"another program":                             {"python", "D", kill, os.Getuid(), 1, ""},
	} {
		proc := t.TempDir()
		rig.WriteFiles(t, proc, map[string]string{
			"7/comm":   c.name + "\n",
			"7/status": fmt.Sprintf("State:\t%s (x)\nUid:\t%d\t%[2]d\nThreads:\t%d\nShdPnd:\t%s\n", c.state, c.uid, c.threads, c.pending),
		})
		same(t, what, findStuck(proc), c.want)
	}
}
