package summary

import (
	"cmp"
	"fmt"
	"io/fs"
	"time"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// ReadMerged reads the merged summary name. One of logger-rs's, or of an
// earlier release, is given the keys that ours have. Errors begin with name.
func ReadMerged(fsys fs.FS, name string) (schema.Merged, error) {
	var m schema.Merged
	if err := logfile.ReadJSON(fsys, name, &m); err != nil {
		return schema.Merged{}, err
	}
	if m.Event != schema.EventMerged || m.Schema != schema.MergedVersion {
		return schema.Merged{}, logfile.FileError(name, fmt.Errorf("its event and schema are %q and %q, and this version reads %q and %q",
			m.Event, m.Schema, schema.EventMerged, schema.MergedVersion))
	}
	if m.MergedFrom == "" {
		scopes := schema.Scopes{CPUScope: impliedScope(""), MemScope: impliedScope("")}
		m.MergedFrom, m.Scopes = fromSummaries, scopes
		for i := range m.PerNode {
			m.PerNode[i].Scopes = scopes
		}
	}
	m.ExitReason = cmp.Or(m.ExitReason, schema.ExitOf(m.ExitStatus).ExitReason)
	m.NodesMissing, m.NodesPartial = notNil(m.NodesMissing), notNil(m.NodesPartial)
	m.Attempts, m.PerNode = notNil(m.Attempts), notNil(m.PerNode)
	if m.UnattributedCPUSec == nil {
		addUp(&m.Detail, m.Scopes, m.CPUCoreSeconds)
	}
	if m.Outcome == "" {
		m.Outcome = outcome.Of(&m, time.Now())
	}
	return m, nil
}

// notNil keeps an empty list from being written as null.
func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
