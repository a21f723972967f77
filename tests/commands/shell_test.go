package commands

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestShellFunctions(t *testing.T) {
	for _, shell := range []string{"bash -euo pipefail", "dash -eu"} {
		for name, c := range map[string]struct {
			script, stdout, reason string
			status                 int
		}{
			"stop returns its status": {`telemetry_start; telemetry_stop 5 || echo $?`, "5\n", "failed with exit status 5", 0},
			"stop takes $?":           {`telemetry_start; sh -c 'exit 6' || telemetry_stop || echo $?`, "6\n", "failed with exit status 6", 0},
			"the script just ends":    {`telemetry_start --gpu-interval 5 --interval 0.5 --summary-every 0 --single-node`, "", "completed", 0},
			"set -e ends it":          {`trap 'echo "it'\''s $?"' EXIT; telemetry_start; sh -c 'exit 7'; echo no`, "it's 7\n", "failed with exit status 7", 7},
			"two regions":             {`trap 'echo once' EXIT; telemetry_start; telemetry_stop; telemetry_start; exit 2`, "once\n", "failed with exit status 2", 2},
			"TERM kills it":           {`telemetry_start; kill $$; sleep 1; echo no`, "", "terminated: SIGTERM", 143},
			"it has a trap for TERM":  {"trap 'echo saved\nexit 1' TERM; telemetry_start; kill $$; sleep 1", "saved\n", "terminated: SIGTERM", 1},
			"it has a trap for INT":   {`trap 'echo caught; exit 3' INT; telemetry_start; kill -INT $$; sleep 1`, "caught\n", "terminated: SIGINT", 3},
			"it ignores TERM":         {`trap '' TERM; telemetry_start; kill $$; echo on`, "on\n", "completed", 0},
			"an unknown option":       {`telemetry_start --colour; echo $?`, "0\n", "completed", 0},
		} {
			t.Run(shell+"/"+name, func(t *testing.T) {
				b := newBench(t)
				if _, err := exec.LookPath(strings.Fields(shell)[0]); err != nil {
					rig.Unavailable(t, err.Error())
				}
				b.write(map[string]string{"job.sh": `eval "$(jobmon shell)"` + "\n" + c.script + "\n"})
				b.run(shell + " job.sh; exit $?").wantStatus(c.status).wantStdout(c.stdout)
				b.job().Whole(t, c.reason)
			})
		}
	}
}
