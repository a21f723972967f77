package tables

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestOnlyWhatDiffersBetweenTheNodesIsShown(t *testing.T) {
	run := func(nodes ...*schema.Inventory) *schema.Merged {
		m := &schema.Merged{PerNode: make([]schema.MergedNode, len(nodes))}
		for i, node := range nodes {
			m.PerNode[i].Inventory = node
		}
		return m
	}
	old := &schema.Inventory{CPUModel: "Xeon", Sockets: 2, Cores: 48, Kernel: "4.18", OS: "Rocky 8"}
	newer := &schema.Inventory{CPUModel: "EPYC\x1b[2J", Sockets: 2, Cores: 128, Kernel: "4.18"}
	for _, same := range []*schema.Merged{run(old, old, nil), run(nil)} {
		if changes := compare.Runs(run(old), same).Inventory; changes != nil {
			t.Errorf("got %v", changes)
		}
	}
	c := compare.Runs(run(old), run(old, newer, newer))
	var out strings.Builder
	page := text.NewPage(text.ScreenOf(&out, func(string) string { return "" }))
	Comparison(page, c)
	rig.Must(t, page.Print(&out))
	if got := out.String(); len(c.Inventory) != 2 || !strings.Contains(got, "CPU model: A has Xeon; B has EPYC") ||
		!strings.Contains(got, "Cores per node: A has 48; B has 128") || strings.Contains(got, "\x1b") {
		t.Errorf("got %v:\n%s", c.Inventory, got)
	}
}
