package cluster

import (
	"fmt"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// Every node has looked for the directories before they were made, and NFS remembers that.
func newDirectory(o outcome) {
	o.job("new", "deeper").Whole(o.T, "completed", "n1", "n2")
	o.job("ranks").Whole(o.T, "completed", "n1", "n2")
	o.wantMessages(6)
}

// The login node has looked for the job's files before they were made.
func shownEarly(o outcome) {
	shown := func(name string) string {
		m := rig.Decode[schema.Merged](o.T, rig.Text(o.dir, name))
		return fmt.Sprint(m.NumNodesReporting, m.NodesMissing, m.NodesPartial)
	}
	want(o, "nodes reporting, missing and partial at first", shown("early.json"), "1 [n2] [n1]")
	want(o, "the same after the end", shown("late.json"), "2 [] []")
	want(o, "the same in a directory that was looked for too soon", shown("new.json"), "2 [] []")
}
