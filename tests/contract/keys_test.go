// Package contract holds the promises that the project makes to other programs.
package contract

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// node is as much of a JSON Schema as says a key's type. The schemas are
// generated from the Go types, and a test in tools/generate keeps them current.
type node struct {
	Ref        string `json:"$ref"`
	Type       any
	Minimum    *int
	Pattern    string
	Items      *node
	Required   []string
	Properties map[string]node
	Defs       map[string]node `json:"$defs"`
}

// currentKeys returns the type of every key, by its path.
func currentKeys(t *testing.T) map[string]string {
	keys := map[string]string{}
	for file, name := range map[string]string{"manifest": "manifest", "node-summary": "node_summary", "merged": "merged", "log-line": ""} {
		top := rig.Decode[node](t, rig.Text(rig.Top(), "schema", file+".schema.json"))
		top.list(name, top.Defs, keys)
		for event, record := range top.Defs {
			if name == "" && strings.HasPrefix(event, "job_") {
				record.list(event, top.Defs, keys)
			}
		}
	}
	return keys
}

func (n node) list(path string, defs map[string]node, keys map[string]string) {
	for name, value := range n.Properties {
		key, suffix := path+"."+name, ""
		if value.Items != nil {
			value, suffix = *value.Items, "[]"
		}
		if value.Ref != "" {
			value = defs[strings.TrimPrefix(value.Ref, "#/$defs/")]
			value.list(key, defs, keys)
		}
		if types, ok := value.Type.([]any); ok {
			value.Type, suffix = types[0], "|null"
		}
		if !slices.Contains(n.Required, name) {
			suffix += "?"
		}
		keys[key] = value.typeName() + suffix
	}
}

func (n node) typeName() string {
	switch {
	case n.Pattern != "":
		return "time"
	case n.Minimum != nil:
		return "uint"
	}
	return strings.NewReplacer("integer", "int", "number", "float", "boolean", "bool").Replace(fmt.Sprint(n.Type))
}

func promised(file string) map[string]string {
	keys := map[string]string{}
	for line := range strings.Lines(rig.Text("testdata", file)) {
		if key, kind, _ := strings.Cut(strings.TrimSpace(line), " "); key != "#" {
			keys[key] = kind
		}
	}
	return keys
}

func TestNoKeyIsRemovedRenamedOrRetyped(t *testing.T) {
	current := currentKeys(t)
	for _, file := range []string{"inherited.txt", "released.txt"} {
		for key, kind := range promised(file) {
			if current[key] != kind {
				t.Errorf("%s promises that %s is %q, and it is now %q", file, key, kind, current[key])
			}
		}
	}
}

func TestEveryKeyIsPromised(t *testing.T) {
	current, known := currentKeys(t), promised("released.txt")
	maps.Copy(known, promised("inherited.txt"))
	var added strings.Builder
	for _, key := range slices.Sorted(maps.Keys(current)) {
		if known[key] == "" {
			fmt.Fprintln(&added, key, current[key])
		}
	}
	if added.Len() > 0 {
		t.Errorf("once their names are right, add these to testdata/released.txt:\n%s", &added)
	}
}
