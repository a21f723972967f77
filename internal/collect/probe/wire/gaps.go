package wire

import (
	"slices"
	"strings"
)

// Gaps lists the fields that could not be read, grouped by reason. Entries are never removed, so that
// a call that fails now and then does not fill the log.
type Gaps struct {
	reasons []string
	fields  map[string][]string
}

// Note records that field was left out.
func (g *Gaps) Note(field, reason string) {
	if g.fields == nil {
		g.fields = map[string][]string{}
	}
	if g.fields[reason] == nil {
		g.reasons = append(g.reasons, reason)
	}
	if !slices.Contains(g.fields[reason], field) {
		g.fields[reason] = append(g.fields[reason], field)
	}
}

// String returns "" if nothing was left out.
func (g *Gaps) String() string {
	if g.reasons == nil {
		return ""
	}
	parts := make([]string, len(g.reasons))
	for i, reason := range g.reasons {
		parts[i] = strings.Join(g.fields[reason], ", ") + " (" + reason + ")"
	}
	return "left out: " + strings.Join(parts, "; ")
}
