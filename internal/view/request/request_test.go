package request

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/sizing"
)

func kind(user, name, tool string, r sizing.Request) *sizing.Kind {
	return &sizing.Kind{Name: sizing.Name{User: user, Text: name, Tool: tool}, Runs: 1, Nodes: 1, Request: r}
}

func TestAProfileForTheSlurmExecutor(t *testing.T) {
	kinds := []*sizing.Kind{
		kind("a", "align", sizing.Snakemake, sizing.Request{NCPUs: 6, MemBytes: 10 << 30, WalltimeSec: 5400}),
		kind("a", "no", sizing.Snakemake, sizing.Request{WalltimeSec: 61}),
		kind("a", "unmeasured", sizing.Snakemake, sizing.Request{}),
	}
	kinds[0].FromSlurmExecutor = true
	const want = `set-threads:
  "align": 6
set-resources:
  "align":
    mem_mb: "attempt * 10240"
    runtime: "attempt * 90"
  "no":
    runtime: "attempt * 2"
`
	if got := Snakemake(kinds); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAProcessOverridesAPrefixOfItsName(t *testing.T) {
	cut := kind("a", "LONG_WORKFLO", sizing.Nextflow, sizing.Request{NCPUs: 1})
	cut.IsPrefix = true
	kinds, _ := OfTool([]*sizing.Kind{kind("a", "LONG_WORKFLOW_X", sizing.Nextflow, sizing.Request{NCPUs: 2}), cut}, sizing.Nextflow)
	_, after, _ := strings.Cut(Nextflow(kinds), `withName: 'LONG[:_]WORKFLO.*'`)
	if !strings.Contains(after, `withName: 'LONG[:_]WORKFLOW[:_]X'`) {
		t.Errorf("got\n%s", Nextflow(kinds))
	}
}

func TestOneNameOfTwoUsersIsRefused(t *testing.T) {
	_, err := OfTool([]*sizing.Kind{kind("a", "x", "", sizing.Request{}), kind("b", "x", "", sizing.Request{})}, sizing.Nextflow)
	if err == nil || !strings.Contains(err.Error(), "--user") {
		t.Errorf("got %v", err)
	}
}
