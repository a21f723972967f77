package contract

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

const module = "github.com/jobmon/jobmon/"

// ownDependencies lists the project's packages that pkg needs, without itself.
func ownDependencies(t *testing.T, pkg string) (own []string) {
	out, err := exec.Command("go", "list", "-f", `{{join .Deps "\n"}}`, module+pkg).Output()
	rig.Must(t, err)
	for path := range strings.FieldsSeq(string(out)) {
		if name, ours := strings.CutPrefix(path, module); ours {
			own = append(own, name)
		}
	}
	return own
}

func TestTheHalvesMeetOnlyInSharedPackages(t *testing.T) {
	shared := strings.Fields(`schema ndjson manifest summary internal/logfile internal/metric internal/outcome
		internal/base/fastjson internal/base/atomicfile internal/base/parallel internal/base/opt
		internal/base/human internal/base/cli internal/base/version`)
	measuring, explaining := ownDependencies(t, "cmd/jobmon"), ownDependencies(t, "cmd/jobsum")
	if !slices.Contains(measuring, "internal/collect/sampler") || !slices.Contains(explaining, "internal/view/text") {
		t.Fatalf("these are not the two halves: %v and %v", measuring, explaining)
	}
	for _, pkg := range measuring {
		if slices.Contains(explaining, pkg) && !slices.Contains(shared, pkg) {
			t.Errorf("both commands need %s", pkg)
		}
	}
}

func TestTheBasePackagesNeedNothingOfOurs(t *testing.T) {
	for _, pkg := range []string{"schema", "ndjson"} {
		if own := ownDependencies(t, pkg); own != nil {
			t.Errorf("%s needs %v", pkg, own)
		}
	}
}
