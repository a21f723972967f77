//go:build cgo

package nvml

import (
	"slices"
	"strings"
)

// gaps lists the fields that could not be read, grouped by reason. Entries are never removed, so that
// a call that fails now and then does not fill the log.
type gaps struct {
	reasons []string
	fields  map[string][]string
}

func (g *gaps) note(field, reason string) {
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

func (g *gaps) String() string {
	if g.reasons == nil {
		return ""
	}
	parts := make([]string, len(g.reasons))
	for i, reason := range g.reasons {
		parts[i] = strings.Join(g.fields[reason], ", ") + " (" + reason + ")"
	}
	return "left out: " + strings.Join(parts, "; ")
}
