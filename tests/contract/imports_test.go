package contract

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

const module = "github.com/jobmon/jobmon/"

// layerOf returns "internal/job" for a package in that folder, and so on. Any other package is its own layer.
func layerOf(pkg string) string {
	if parts := strings.Split(pkg, "/"); parts[0] == "internal" {
		return "internal/" + parts[1]
	}
	return pkg
}

// imports lists what each package of the product imports from the project, on Linux with cgo.
func imports(t *testing.T) map[string][]string {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...")
	list.Env = append(os.Environ(), "GOOS=linux", "CGO_ENABLED=1")
	out, err := list.Output()
	rig.Must(t, err)
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		var own []string
		for path := range strings.FieldsSeq(line) {
			if name, ours := strings.CutPrefix(path, module); ours {
				own = append(own, name)
			}
		}
		if top, _, _ := strings.Cut(own[0], "/"); !slices.Contains([]string{"tests", "bench", "tools", "examples"}, top) {
			all[own[0]] = own[1:]
		}
	}
	return all
}

// The rules of docs/architecture.md. No layer may import one that could reach
// further than itself, so they hold for indirect imports too.
func TestImportsFollowTheLayers(t *testing.T) {
	const (
		reading    = "schema ndjson internal/base internal/metric internal/outcome internal/cpukind internal/jobid internal/logfile internal/energy internal/stall"
		shared     = reading + " manifest summary"
		collecting = shared + " cgroup internal/collect"
		explaining = shared + " series internal/job"
	)
	mayImport := map[string]string{
		"schema": "", "ndjson": "", "internal/base": "internal/base",
		"internal/metric": reading, "internal/outcome": reading, "internal/jobid": reading, "internal/cpukind": reading, "internal/logfile": reading,
		"internal/stall": reading, "internal/energy": reading, "manifest": reading, "summary": shared, "series": shared,

		"cgroup":           "internal/collect/kernelfile",
		"internal/collect": collecting,
		"internal/agent":   collecting + " internal/agent",
		"cmd/jobmon":       collecting + " internal/agent",
		"cmd/jobmon-probe": collecting,

		"internal/job":  explaining,
		"internal/view": explaining + " internal/view",
		// It hands job/load a function that asks the scheduler how a job ended.
		"cmd/jobsum": explaining + " internal/view internal/collect/scheduler internal/collect/scheduler/known",
	}
	all := imports(t)
	if !slices.Contains(all["cmd/jobsum"], "internal/view/text") || !slices.Contains(all["internal/agent/logger"], "internal/collect/sampler") {
		t.Fatalf("these are not the project's imports: %v", all)
	}
	for pkg, imported := range all {
		allowed, hasRule := mayImport[layerOf(pkg)]
		if !hasRule {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, other := range imported {
			if names := strings.Fields(allowed); !slices.Contains(names, layerOf(other)) && !slices.Contains(names, other) {
				t.Errorf("%s may not import %s", pkg, other)
			}
		}
	}
}

// A third scheduler is then one more package, and one more line in the list.
func TestOnlyTheListOfSchedulersNamesThem(t *testing.T) {
	const folder = "internal/collect/scheduler/"
	all := imports(t)
	schedulers := slices.DeleteFunc(all[folder+"known"], func(pkg string) bool { return !strings.HasPrefix(pkg, folder) })
	if len(schedulers) < 2 {
		t.Fatalf("the schedulers are %v", schedulers)
	}
	delete(all, folder+"known")
	for pkg, imported := range all {
		for _, scheduler := range schedulers {
			if slices.Contains(imported, scheduler) {
				t.Errorf("%s imports %s; use the interface", pkg, scheduler)
			}
		}
	}
}
