package billing

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/jobmon/jobmon/internal/base/human"
)

// file is a TOML file that is being checked. It keeps the first error, so that its reader need not
// check after each step.
type file struct {
	path     string
	lines    map[string]int // of each key, by its path
	firstErr error
}

// table is one table of a file. Its values are left untyped because the decoder's own type errors name
// Go types, which mean nothing to a user.
type table struct {
	file   *file
	path   []string
	values map[string]any
}

func decode(path string, text []byte) (table, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return table{}, fmt.Errorf("%s: %w", path, err)
	}
	text = bytes.TrimRight(text, "\x00")                         // as a crash can leave
	text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")) // text copied from a web page has no-break spaces
	top := table{file: &file{path: path, lines: map[string]int{}}}
	if err := toml.Unmarshal(text, &top.values); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			rest := bytes.SplitN(text, []byte("\n"), line)[line-1][column-1:]
			path, err = fmt.Sprintf("%s:%d", path, line), human.SyntaxError(err, bytes.TrimPrefix(rest, []byte(`\`)))
		}
		return table{}, fmt.Errorf("%s: not valid TOML: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	top.file.findLines(text)
	return top, nil
}

// findLines notes where each key first stands. A key in an inline table has that table's line.
func (f *file) findLines(text []byte) {
	var parser unstable.Parser
	var header []string
	line, counted := 1, uint32(0)
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		var path []string
		if expression.Kind == unstable.KeyValue {
			path = slices.Clone(header)
		}
		for keys := expression.Key(); keys.Next(); {
			key := keys.Node()
			if key.Raw.Offset > counted {
				line, counted = line+strings.Count(string(text[counted:key.Raw.Offset]), "\n"), key.Raw.Offset
			}
			path = append(path, string(key.Data))
			if name := pathName(path); f.lines[name] == 0 {
				f.lines[name] = line
			}
		}
		if expression.Kind != unstable.KeyValue {
			header = path
		}
	}
}

// maxKeyDepth is the depth of queues.NAME.KEY. An error in a deeper key is reported at that depth.
const maxKeyDepth = 3

func pathName(path []string) string { return strings.Join(path[:min(len(path), maxKeyDepth)], "\x00") }

// fail records an error at key's line, or at its table's line if the key is missing.
func (t table) fail(key, message string) {
	if t.file.firstErr != nil {
		return
	}
	line := 1
	for path := append(slices.Clone(t.path), key); len(path) > 0; path = path[:len(path)-1] {
		if at, ok := t.file.lines[pathName(path)]; ok {
			line = at
			break
		}
	}
	t.file.firstErr = fmt.Errorf("%s:%d: %s", t.file.path, line, message)
}

// refuse records that key is missing or has the wrong kind of value.
func (t table) refuse(key, want string) {
	switch {
	case t.has(key):
		t.fail(key, key+" must be "+want)
	case len(t.path) == 0:
		t.fail(key, fmt.Sprintf("%s is missing; it must be %s", key, want))
	default:
		t.fail(key, fmt.Sprintf("[%s] has no %s, which must be %s", strings.Join(t.path, "."), key, want))
	}
}

func (t table) check(key string, err error) {
	if err != nil {
		t.fail(key, key+": "+err.Error())
	}
}

// knownKeys has the keys of both models at every level, and other names that people may give them.
const knownKeys = "name date model queues priority_flags rate cores_per_node mem_per_node cpus_per_gpu weights licenses " +
	"partitions tres_billing_weights billing_weights cpus_per_node memory_per_node cores_per_gpu charge_rate usage_factor " +
	"energy carbon grid_gco2e_per_kwh grid_intensity carbon_intensity watts_per_core watts_per_gb " + wattsKeys

// allow ignores a key that the user added, such as a note. It refuses one that looks misspelt or
// misplaced, because that would silently change a charge.
func (t table) allow(list string) {
	keys := strings.Fields(list)
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		if !slices.Contains(keys, key) && human.Closest(key, strings.Fields(knownKeys)) != "" {
			t.fail(key, fmt.Sprintf("unknown key %q; the keys here are %s", key, strings.Join(keys, ", ")))
		}
	}
}

func (t table) has(key string) bool { return t.values[key] != nil }

// text returns "" for a key that is missing.
func (t table) text(key, want string) string {
	text, ok := t.values[key].(string)
	if !ok && t.has(key) {
		t.refuse(key, want)
	}
	return strings.TrimSpace(text)
}

func (t table) number(key string) (value float64, ok bool) {
	value, ok = t.values[key].(float64)
	if whole, isWhole := t.values[key].(int64); isWhole {
		value, ok = float64(whole), true
	}
	return value, ok && math.Abs(value) <= maxNumber
}

func (t table) table(key, want string) table {
	values, ok := t.values[key].(map[string]any)
	if !ok {
		t.refuse(key, want)
	}
	return table{file: t.file, path: append(slices.Clone(t.path), key), values: values}
}
