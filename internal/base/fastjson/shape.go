package fastjson

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

type kind uint8

const (
	unsupportedKind kind = iota // left to encoding/json

	// A number of any of these kinds is one word of 64 bits.
	floatKind
	uintKind
	intKind

	boolKind
	stringKind
	numberPointerKind
	numberListKind
	pointerKind
	listKind
	mapKind
	structKind
)

func (k kind) isNumber() bool { return k >= floatKind && k <= intKind }

// shape is what the decoder knows of a Go type.
type shape struct {
	kind kind
	typ  reflect.Type
	elem *shape

	fields  map[string]*field
	start   field // a dummy field whose next is the first key
	unknown field // stands for any key that the type lacks
	words   int   // how many optional numbers the last whole text of this shape had
	length  int   // of the last list of this shape
	recent  recent
}

// field is one key of a struct.
type field struct {
	key    string // as it is written, with quotes and colon
	offset uintptr
	shape  *shape
	next   *field // the key that followed it last time
	gap    []byte // the text from its value to that of next: comma, indentation and key
	recent *recent
}

// recent is the last string, or list of numbers, and the text that it came from.
type recent struct {
	text  []byte
	str   string
	words []uint64
}

func (d *decoder) shapeOf(t reflect.Type) *shape {
	if s := d.shapes[t]; s != nil {
		return s
	}
	if d.shapes == nil {
		d.shapes = map[reflect.Type]*shape{}
	}
	s := &shape{typ: t}
	d.shapes[t] = s
	if p := reflect.PointerTo(t); !p.Implements(reflect.TypeFor[json.Unmarshaler]()) &&
		!p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) && t != reflect.TypeFor[json.Number]() {
		s.kind = d.describe(s)
	}
	return s
}

func (d *decoder) describe(s *shape) kind {
	switch t := s.typ; t.Kind() {
	case reflect.Float64:
		return floatKind
	case reflect.Uint64:
		return uintKind
	case reflect.Int, reflect.Int64:
		if t.Size() == 8 {
			return intKind
		}
	case reflect.Bool:
		return boolKind
	case reflect.String:
		return stringKind
	case reflect.Pointer:
		if s.elem = d.shapeOf(t.Elem()); s.elem.kind.isNumber() {
			return numberPointerKind
		}
		return pointerKind
	case reflect.Slice:
		if s.elem = d.shapeOf(t.Elem()); s.elem.kind.isNumber() {
			return numberListKind
		}
		return listKind
	case reflect.Map:
		if s.elem = d.shapeOf(t.Elem()); t.Key() == reflect.TypeFor[string]() {
			return mapKind
		}
	case reflect.Struct:
		if s.fields = map[string]*field{}; d.addFields(s, t, 0) {
			return structKind
		}
	}
	return unsupportedKind
}

// addFields reports false for a struct that needs encoding/json's full rules.
func (d *decoder) addFields(s *shape, t reflect.Type, offset uintptr) bool {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous:
			if f.Tag != "" || f.Type.Kind() != reflect.Struct || !d.addFields(s, f.Type, offset+f.Offset) {
				return false
			}
		case !f.IsExported() || f.Tag.Get("json") == "-":
		case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "",
			s.fields[name] != nil, strings.Contains(options, "string"):
			return false
		default:
			added := &field{key: strconv.Quote(name) + ":", offset: offset + f.Offset, shape: d.shapeOf(f.Type), recent: new(recent)}
			if f.Type == reflect.TypeFor[[]float64]() {
				added.recent = &added.shape.recent // such a list repeats the one before it in the line, not itself
			}
			s.fields[name] = added
		}
	}
	return true
}

// matchesIgnoringCase reports whether encoding/json, which ignores case, would match name to a key.
func (s *shape) matchesIgnoringCase(name string) bool {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= 'A' && r <= 'Z' || r > '~' }) {
		return false
	}
	for key := range s.fields {
		if strings.EqualFold(key, name) {
			return true
		}
	}
	return false
}
