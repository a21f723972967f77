package fastjson

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"unsafe"
)

// A Plan encodes values of the struct type T exactly as encoding/json does with HTML escaping off. It
// inspects the type only once. A logger wakes with cold CPU caches, so the cost of a line is the
// amount of code and memory that it touches. The keys of T and its embedded structs must all differ,
// and omitempty is the only tag option allowed.
type Plan[T any] struct{ root value }

// NewPlan returns the Plan for T.
func NewPlan[T any]() *Plan[T] { return &Plan[T]{planValue(reflect.TypeFor[T]())} }

// Of returns record in the form that an ndjson.Writer takes.
func (p *Plan[T]) Of(record *T) Record { return Record{&p.root, unsafe.Pointer(record)} }

// Record is a value and its plan.
type Record struct {
	plan *value
	at   unsafe.Pointer
}

// AppendJSON fails where encoding/json would, as on a NaN.
func (r Record) AppendJSON(text []byte) ([]byte, error) { return r.plan.append(text, r.at) }

// value is how to write one type.
type value struct {
	kind   reflect.Kind // Invalid for a type that is left to encoding/json
	size   uintptr
	elem   *value // of a pointer or a slice
	fields []member
	typ    reflect.Type
}

type member struct {
	key       string // `,"name":`
	offset    uintptr
	omitEmpty bool
	value
}

func planValue(t reflect.Type) value {
	v := value{kind: t.Kind(), size: t.Size(), typ: t}
	pointer := reflect.PointerTo(t)
	if t.PkgPath() != "" && (pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]())) {
		v.kind = reflect.Invalid
	}
	switch v.kind {
	case reflect.Bool, reflect.Int, reflect.Uint64, reflect.Float64, reflect.String:
	case reflect.Pointer, reflect.Slice:
		if v.elem = new(planValue(t.Elem())); v.elem.kind == reflect.Invalid {
			v.kind = reflect.Invalid // []byte is among these
		}
	case reflect.Struct:
		v.fields = planFields(nil, t, 0)
	default:
		v.kind = reflect.Invalid
	}
	return v
}

func planFields(fields []member, t reflect.Type, base uintptr) []member {
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		name, option, _ := strings.Cut(tag, ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct:
			fields = planFields(fields, f.Type, base+f.Offset)
		case f.IsExported() && tag != "-":
			if name == "" {
				name = f.Name
			}
			fields = append(fields, member{`,"` + name + `":`, base + f.Offset, option == "omitempty", planValue(f.Type)})
		}
	}
	return fields
}

func (v *value) append(text []byte, at unsafe.Pointer) ([]byte, error) {
	switch v.kind {
	case reflect.Bool:
		return strconv.AppendBool(text, *(*bool)(at)), nil
	case reflect.Int:
		return strconv.AppendInt(text, int64(*(*int)(at)), 10), nil
	case reflect.Uint64:
		return strconv.AppendUint(text, *(*uint64)(at), 10), nil
	case reflect.Float64:
		if longer, ok := appendFloat(text, *(*float64)(at)); ok {
			return longer, nil
		}
	case reflect.String:
		if s := *(*string)(at); isPlain(s) {
			return append(append(append(text, '"'), s...), '"'), nil
		}
	case reflect.Pointer:
		if target := *(*unsafe.Pointer)(at); target != nil {
			return v.elem.append(text, target)
		}
		return append(text, "null"...), nil
	case reflect.Slice:
		return v.elem.appendList(text, *(*[]byte)(at))
	case reflect.Struct:
		return v.appendStruct(text, at)
	}
	return v.appendStandard(text, at)
}

// appendList takes a slice of v's type, whose header is that of any other.
func (v *value) appendList(text, list []byte) (_ []byte, err error) {
	if list == nil {
		return append(text, "null"...), nil
	}
	text = append(text, '[')
	for i := 0; i < len(list) && err == nil; i++ {
		if i > 0 {
			text = append(text, ',')
		}
		text, err = v.append(text, unsafe.Add(unsafe.Pointer(unsafe.SliceData(list)), uintptr(i)*v.size))
	}
	return append(text, ']'), err
}

func (v *value) appendStruct(text []byte, at unsafe.Pointer) (_ []byte, err error) {
	text = append(text, '{')
	skip := 1 // the first key's comma
	for i := 0; i < len(v.fields) && err == nil; i++ {
		f := &v.fields[i]
		if place := unsafe.Add(at, f.offset); !f.omitEmpty || !f.isEmpty(place) {
			text, err = f.append(append(text, f.key[skip:]...), place)
			skip = 0
		}
	}
	return append(text, '}'), err
}

func (v *value) isEmpty(at unsafe.Pointer) bool {
	switch v.kind {
	case reflect.Pointer:
		return *(*unsafe.Pointer)(at) == nil
	case reflect.Slice:
		return len(*(*[]byte)(at)) == 0
	case reflect.String:
		return *(*string)(at) == ""
	case reflect.Uint64:
		return *(*uint64)(at) == 0
	case reflect.Float64:
		return *(*float64)(at) == 0
	}
	switch whole := reflect.NewAt(v.typ, at).Elem(); whole.Kind() {
	case reflect.Struct:
		return false
	case reflect.Map, reflect.Slice, reflect.Array:
		return whole.Len() == 0
	default:
		return whole.IsZero()
	}
}

func (v *value) appendStandard(text []byte, at unsafe.Pointer) ([]byte, error) {
	buffer := bytes.NewBuffer(text)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(reflect.NewAt(v.typ, at).Interface())
	return bytes.TrimSuffix(buffer.Bytes(), []byte{'\n'}), err
}
