package main

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

const referenceHead = `# Keys

<!-- Generated from the types in schema/ by "make generate". Change those, not this. -->

[The files](files.md) says how the files fit together. A key marked *optional* is left out when it was not measured or
does not apply. A ` + "`time`" + ` is a string such as ` + "`2026-03-01T09:30:00+1100`" + `.
`

func (c catalogue) reference() []byte {
	page := bytes.NewBufferString(referenceHead)
	var nested []reflect.Type
	for _, f := range fileKinds() {
		fmt.Fprintf(page, "\n## %s\n\nJSON Schema: [%s](../../schema/%[2]s)\n", f.title, f.schemaName)
		for _, r := range f.records {
			if len(f.records) > 1 {
				fmt.Fprintf(page, "\n### %s\n", r.event)
			}
			c.table(page, r.of, &nested)
		}
	}
	page.WriteString("\n## Nested objects\n")
	for i := 0; i < len(nested); i++ { // the list grows as it is walked
		fmt.Fprintf(page, "\n### %s\n", nested[i].Name())
		c.table(page, nested[i], &nested)
	}
	return page.Bytes()
}

func (c catalogue) table(page *bytes.Buffer, t reflect.Type, nested *[]reflect.Type) {
	escape := strings.NewReplacer("|", `\|`, "*", `\*`).Replace
	fmt.Fprintf(page, "\n%s\n\n| Key | Type | Meaning |\n|---|---|---|\n", escape(c[t.Name()]))
	for _, k := range c.keys(t) {
		kind := cmp.Or(k.scalar(), fmt.Sprintf("[%s](#%s)", k.of.Name(), strings.ToLower(k.of.Name())))
		if k.scalar() == "" && !slices.Contains(*nested, k.of) {
			*nested = append(*nested, k.of)
		}
		if k.list {
			kind = "list of " + kind
		}
		if k.table {
			kind = "object of " + kind
		}
		if k.nullable {
			kind += " or null"
		}
		if k.optional {
			kind += ", *optional*"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", k.name, kind, escape(k.meaning))
	}
}
