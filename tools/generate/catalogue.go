package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// fileKind is one of the four kinds of file, and the records that it holds.
type fileKind struct {
	title, schemaName string
	records           []record
}

type record struct {
	of            reflect.Type
	event, schema string
}

func fileKinds() []fileKind {
	return []fileKind{
		{"Manifest", "manifest.schema.json", []record{{reflect.TypeFor[schema.Manifest](), schema.EventManifest, schema.ManifestVersion}}},
		{"Log", "log-line.schema.json", []record{
			{of: reflect.TypeFor[schema.Start](), event: schema.EventStart},
			{of: reflect.TypeFor[schema.Sample](), event: schema.EventSample},
			{of: reflect.TypeFor[schema.SourceChange](), event: schema.EventSource},
			{of: reflect.TypeFor[schema.Mark](), event: schema.EventMark},
			{of: reflect.TypeFor[schema.Signal](), event: schema.EventSignal},
			{of: reflect.TypeFor[schema.Disk](), event: schema.EventDisk},
			{of: reflect.TypeFor[schema.Fabric](), event: schema.EventFabric},
			{of: reflect.TypeFor[schema.Programs](), event: schema.EventPrograms},
			{of: reflect.TypeFor[schema.Steps](), event: schema.EventSteps},
			{of: reflect.TypeFor[schema.ProfileWindow](), event: schema.EventProfile},
			{of: reflect.TypeFor[schema.Waits](), event: schema.EventWaits},
			{of: reflect.TypeFor[schema.Stacks](), event: schema.EventStacks},
			{of: reflect.TypeFor[schema.GPUHealthReport](), event: schema.EventGPUHealth},
			{of: reflect.TypeFor[schema.XID](), event: schema.EventXID},
			{of: reflect.TypeFor[schema.Scrape](), event: schema.EventApp},
			{of: reflect.TypeFor[schema.End](), event: schema.EventEnd},
		}},
		{"Node summary", "node-summary.schema.json", []record{{of: reflect.TypeFor[schema.NodeSummary]()}}},
		{"Merged summary", "merged.schema.json", []record{{reflect.TypeFor[schema.Merged](), schema.EventMerged, schema.MergedVersion}}},
	}
}

// key is one key of a JSON object.
type key struct {
	name, meaning string
	of            reflect.Type // without pointer, slice or map
	list          bool
	table         bool // an object whose keys are data
	optional      bool
	nullable      bool
	refinement    string // "signed" or "time"
}

// catalogue holds the comments of package schema, keyed by "Type" and "Type.Field".
type catalogue map[string]string

func readCatalogue(dir string) (catalogue, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil || paths == nil {
		return nil, fmt.Errorf("no Go files in %s; run this at the top of the repository", dir)
	}
	c := catalogue{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok && general.Tok == token.TYPE {
				c.add(general.Specs[0].(*ast.TypeSpec), general.Doc)
			}
		}
	}
	for name, meaning := range c {
		if meaning == "" {
			return nil, fmt.Errorf("schema.%s has no comment", name)
		}
	}
	return c, nil
}

func (c catalogue) add(spec *ast.TypeSpec, doc *ast.CommentGroup) {
	oneLine := func(doc *ast.CommentGroup) string { return strings.Join(strings.Fields(doc.Text()), " ") }
	c[spec.Name.Name] = oneLine(doc)
	if structure, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range structure.Fields.List {
			for _, name := range field.Names {
				c[spec.Name.Name+"."+name.Name] = oneLine(field.Doc)
			}
		}
	}
}

// keys lists a type's keys in the order that they are written.
func (c catalogue) keys(t reflect.Type) (keys []key) {
	for field := range t.Fields() {
		if field.Anonymous {
			keys = append(keys, c.keys(field.Type)...)
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		k := key{
			name: name, meaning: c[t.Name()+"."+field.Name], of: field.Type,
			optional: options == "omitempty", refinement: field.Tag.Get("schema"),
		}
		switch field.Type.Kind() {
		case reflect.Pointer:
			k.of, k.nullable = k.of.Elem(), !k.optional
		case reflect.Slice:
			k.of, k.list = k.of.Elem(), true
		case reflect.Map:
			k.of, k.table = k.of.Elem(), true
		}
		keys = append(keys, k)
	}
	return keys
}

// scalar names a key's type as the reference does, or returns "" for an object.
func (k key) scalar() string {
	switch k.of.Kind() {
	case reflect.Struct:
		return ""
	case reflect.Bool:
		return "bool"
	case reflect.Float64:
		return "float"
	case reflect.String:
		if k.refinement == "time" {
			return "time"
		}
		return "string"
	}
	if k.refinement == "signed" {
		return "int"
	}
	return "uint"
}
