package fastjson

import (
	"reflect"
	"unsafe"
)

// fail is returned instead of a position when the fast decoder cannot continue.
const fail = -1

// decoder's methods take the position of a value in text, store the value
// at p, which must be of the shape's type, and return the position after it.
type decoder struct {
	shapes map[reflect.Type]*shape

	text    []byte
	share   bool
	extreme bool     // a number was long, had an exponent, or was null though required
	spare   []uint64 // for optional numbers, which are allocated together
	words   int
	scratch []uint64
	names   [256]string // short strings that were seen lately
}

func (d *decoder) decode(text []byte, target reflect.Value, share bool) bool {
	s := d.shapeOf(target.Type().Elem())
	d.text, d.share, d.extreme, d.words = text, share, false, 0
	d.spare = make([]uint64, min(s.words, 4096))
	end := d.value(skipSpace(text, 0), s, target.UnsafePointer(), &s.recent)
	s.words, d.text, d.spare = d.words, nil, nil
	return end != fail && skipSpace(text, end) == len(text)
}

func (d *decoder) value(i int, s *shape, p unsafe.Pointer, r *recent) int {
	text := d.text
	if i >= len(text) {
		return fail
	}
	if text[i] == 'n' {
		return d.null(i, s, p)
	}
	switch s.kind {
	case floatKind, uintKind, intKind:
		*(*uint64)(p), i = d.number(i, s.kind)
		return i
	case numberPointerKind:
		word := d.newWord(p)
		*word, i = d.number(i, s.elem.kind)
		return i
	case boolKind:
		if *(*bool)(p) = text[i] == 't'; text[i] == 't' {
			return expect(text, i, "true")
		}
		return expect(text, i, "false")
	case stringKind:
		return d.string(i, (*string)(p), r)
	case structKind:
		return d.object(i, s, p)
	case unsupportedKind:
		return fail
	}
	if *(*unsafe.Pointer)(p) != nil {
		return fail // the key has come twice, and encoding/json merges the two
	}
	if s.kind == numberListKind {
		return d.numberList(i, s.elem.kind, (*[]uint64)(p), r)
	}
	return d.reflected(i, s, reflect.NewAt(s.typ, p).Elem())
}

// newWord makes the pointer at p point to a new number.
func (d *decoder) newWord(p unsafe.Pointer) (word *uint64) {
	if d.words++; d.words <= len(d.spare) {
		word = &d.spare[d.words-1]
	} else {
		word = new(uint64)
	}
	*(**uint64)(p) = word
	return word
}

func (d *decoder) null(i int, s *shape, p unsafe.Pointer) int {
	if s.kind == unsupportedKind || s.kind >= numberPointerKind && s.kind <= mapKind && *(*unsafe.Pointer)(p) != nil {
		return fail
	}
	d.extreme = d.extreme || s.kind.isNumber()
	return expect(d.text, i, "null")
}

func (d *decoder) object(i int, s *shape, p unsafe.Pointer) int {
	text := d.text
	for last := &s.start; i != fail; {
		f := last.next
		if f != nil && len(text)-i >= len(last.gap) && string(text[i:i+len(last.gap)]) == string(last.gap) {
			i += len(last.gap)
		} else {
			from, more := i, false
			if last == &s.start {
				i, more = open(text, i, '{', '}')
			} else {
				i, more = next(text, i, '}')
			}
			if !more {
				return i
			}
			if f, i = d.field(i, s); i == fail {
				return fail
			}
			if i = skipSpace(text, i); f == nil {
				i, last = skipValue(text, i), &s.unknown
				continue
			}
			last.next, last.gap = f, append(last.gap[:0], text[from:i]...)
		}
		switch last = f; {
		case i < len(text) && text[i]-'0' <= 9 && f.shape.kind.isNumber(): // this case and the next are most of a line
			*(*uint64)(unsafe.Add(p, f.offset)), i = d.number(i, f.shape.kind)
		case i < len(text) && text[i]-'0' <= 9 && f.shape.kind == numberPointerKind:
			word := d.newWord(unsafe.Add(p, f.offset))
			*word, i = d.number(i, f.shape.elem.kind)
		default:
			i = d.value(skipSpace(text, i), f.shape, unsafe.Add(p, f.offset), f.recent)
		}
	}
	return fail
}

// field reads a key other than the predicted one. It returns nil for a key that s does not have.
func (d *decoder) field(i int, s *shape) (*field, int) {
	name, i := key(d.text, i)
	f := s.fields[string(name)]
	if f == nil && s.matchesIgnoringCase(string(name)) {
		return nil, fail
	}
	return f, i
}

func (d *decoder) string(i int, to *string, r *recent) int {
	if !r.isAt(d.text, i) {
		value, end := unquote(d.text, i)
		if end == fail {
			return fail
		}
		r.text, r.str = append(r.text[:0], d.text[i:end]...), d.intern(value)
	}
	*to = r.str
	return i + len(r.text)
}

// intern saves allocating the few names that a list of objects repeats from one document to the next.
func (d *decoder) intern(value []byte) string {
	const longest = 32
	if len(value) > longest {
		return string(value)
	}
	var hash byte
	for _, c := range value {
		hash = hash*31 + c
	}
	if d.names[hash] != string(value) {
		d.names[hash] = string(value)
	}
	return d.names[hash]
}

func (d *decoder) numberList(i int, k kind, to *[]uint64, r *recent) int {
	text := d.text
	if d.share && r.isAt(text, i) {
		*to = r.words
		return i + len(r.text)
	}
	words := d.scratch[:0]
	end, more := open(text, i, '[', ']')
	for more {
		if k == floatKind {
			words, end = shortFloats(text, end, words)
		}
		var word uint64
		word, end = d.number(end, k)
		words = append(words, word)
		if uint(end+1) < uint(len(text)) && end >= 0 && text[end] == ',' && text[end+1] > ' ' {
			end++
		} else {
			end, more = next(text, end, ']')
		}
	}
	list := make([]uint64, len(words))
	copy(list, words)
	*to, d.scratch = list, words
	if d.share && end != fail && len(list) > 0 && !d.extreme {
		r.text, r.words = append(r.text[:0], text[i:end]...), list
	}
	return end
}

func (r *recent) isAt(text []byte, i int) bool {
	return len(r.text) > 0 && len(text)-i >= len(r.text) && string(text[i:i+len(r.text)]) == string(r.text)
}

// reflected fills a nil pointer, list or map.
func (d *decoder) reflected(i int, s *shape, v reflect.Value) int {
	switch s.kind {
	case pointerKind:
		v.Set(reflect.New(s.elem.typ))
		return d.value(i, s.elem, v.UnsafePointer(), &s.elem.recent)
	case listKind:
		return d.list(i, s, v)
	}
	v.Set(reflect.MakeMap(s.typ))
	i, more := open(d.text, i, '{', '}')
	for more {
		name, at := key(d.text, i)
		if at == fail {
			return fail
		}
		elem := reflect.New(s.elem.typ)
		i = d.value(skipSpace(d.text, at), s.elem, elem.UnsafePointer(), &s.elem.recent)
		v.SetMapIndex(reflect.ValueOf(string(name)), elem.Elem())
		i, more = next(d.text, i, '}')
	}
	return i
}

func (d *decoder) list(i int, s *shape, v reflect.Value) int {
	i, more := open(d.text, i, '[', ']')
	if !more {
		*(*[]struct{})(v.Addr().UnsafePointer()) = []struct{}{} // empty and not nil, with no allocation
		return i
	}
	v.Grow(min(s.length, 64))
	for n := 0; more; n++ {
		v.Grow(1)
		v.SetLen(n + 1)
		i = d.value(i, s.elem, v.Index(n).Addr().UnsafePointer(), &s.elem.recent)
		i, more = next(d.text, i, ']')
	}
	s.length = v.Len()
	return i
}
