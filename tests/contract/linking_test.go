package contract

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// What the probe is for must stay out of the logger, which runs on every node of every job.
func TestTheLoggerLinksNeitherNVMLNorHTTP(t *testing.T) {
	for command, want := range map[string]struct{ nvml, http bool }{
		"jobmon": {false, false}, "jobmon-probe": {true, true}, "jobsum": {false, true},
	} {
		list := exec.Command("go", "list", "-deps", module+"cmd/"+command)
		list.Env = append(os.Environ(), "CGO_ENABLED=1")
		out, err := list.Output()
		rig.Must(t, err)
		packages := strings.Fields(string(out))
		nvml, http := slices.Contains(packages, "github.com/NVIDIA/go-nvml/pkg/nvml"), slices.Contains(packages, "net/http")
		if nvml != want.nvml || http != want.http {
			t.Errorf("%s links go-nvml: %v, and net/http: %v", command, nvml, http)
		}
	}
}
