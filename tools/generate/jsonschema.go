package main

import (
	"bytes"
	"reflect"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
)

const timePattern = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d{4}$`

// node is the part of JSON Schema that is needed. Other keys are always
// allowed, since a later release may add them.
type node struct {
	Dialect     string           `json:"$schema,omitempty"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	Type        any              `json:"type,omitempty"` // a name, or a list of them
	Const       string           `json:"const,omitempty"`
	Minimum     *int             `json:"minimum,omitempty"`
	Pattern     string           `json:"pattern,omitempty"`
	Items       *node            `json:"items,omitempty"`
	Additional  *node            `json:"additionalProperties,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	If          *node            `json:"if,omitempty"`
	Then        *node            `json:"then,omitempty"`
	AllOf       []*node          `json:"allOf,omitempty"`
	Defs        map[string]*node `json:"$defs,omitempty"`
}

func (c catalogue) jsonSchema(f fileKind) ([]byte, error) {
	defs := map[string]*node{}
	top := c.record(f.records[0], defs)
	if len(f.records) > 1 {
		top = &node{Type: "object", Required: []string{"event"}, Description: "One line of a log. An event that is not known here is valid."}
		for _, r := range f.records {
			defs[r.event] = c.record(r, defs)
			top.AllOf = append(top.AllOf, &node{
				If:   &node{Properties: map[string]*node{"event": {Const: r.event}}},
				Then: &node{Ref: "#/$defs/" + r.event},
			})
		}
	}
	top.Dialect, top.Title, top.Defs = "https://json-schema.org/draft/2020-12/schema", "jobmon: "+f.title, defs
	var text bytes.Buffer
	err := atomicfile.Encode(&text, top)
	return text.Bytes(), err
}

func (c catalogue) record(r record, defs map[string]*node) *node {
	n := c.object(r.of, defs)
	for name, value := range map[string]string{"event": r.event, "schema": r.schema} {
		if value != "" {
			n.Properties[name].Const = value
		}
	}
	return n
}

func (c catalogue) object(t reflect.Type, defs map[string]*node) *node {
	n := &node{Type: "object", Description: c[t.Name()], Properties: map[string]*node{}}
	for _, k := range c.keys(t) {
		value := c.value(k, defs)
		if k.list {
			value = &node{Type: "array", Items: value}
		}
		if k.table {
			value = &node{Type: "object", Additional: value}
		}
		if k.nullable {
			value.Type = []any{value.Type, "null"}
		}
		if value.Description = k.meaning; !k.optional {
			n.Required = append(n.Required, k.name)
		}
		n.Properties[k.name] = value
	}
	return n
}

func (c catalogue) value(k key, defs map[string]*node) *node {
	if scalar := k.scalar(); scalar != "" {
		return map[string]*node{
			"bool": {Type: "boolean"}, "float": {Type: "number"}, "string": {Type: "string"},
			"time": {Type: "string", Pattern: timePattern}, "int": {Type: "integer"}, "uint": {Type: "integer", Minimum: new(0)},
		}[scalar]
	}
	defs[k.of.Name()] = c.object(k.of, defs)
	return &node{Ref: "#/$defs/" + k.of.Name()}
}
