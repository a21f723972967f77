// Package snapshot saves a value whole, so that a later process of the same program can go on with it.
//
// Unlike encoding/gob it keeps unexported fields, tells nil from zero, and keeps two pointers to one
// value as that. So the types need no code of their own, and a new field cannot be forgotten. A pointer
// into the middle of another value comes back as a pointer to a copy, and an error as only its text.
// A field with the tag snapshot:"-" is left out.
package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"reflect"
	"unsafe"
)

// Encode fails for a value that holds a function, a channel, or an interface other than an error.
func Encode[T any](value *T) ([]byte, error) {
	c := codec{data: binary.AppendUvarint(nil, layoutOf[T]()), numbers: map[pointer]uint64{}}
	c.value(reflect.ValueOf(value).Elem())
	return c.data, c.err
}

// Decode fails if T has changed since data was made.
func Decode[T any](data []byte) (*T, error) {
	c, value := codec{data: data, decoding: true}, new(T)
	if c.number(0) != layoutOf[T]() {
		return nil, errors.New("the snapshot is of another type")
	}
	c.value(reflect.ValueOf(value).Elem())
	return value, c.err
}

func layoutOf[T any]() uint64 {
	sum, seen := crc32.NewIEEE(), map[reflect.Type]bool{}
	var describe func(reflect.Type)
	describe = func(t reflect.Type) {
		if _, _ = io.WriteString(sum, t.String()+t.Kind().String()); seen[t] {
			return
		}
		switch seen[t] = true; t.Kind() {
		case reflect.Struct:
			for field := range t.Fields() {
				_, _ = io.WriteString(sum, field.Name)
				describe(field.Type)
			}
		case reflect.Map, reflect.Pointer, reflect.Slice, reflect.Array:
			describe(t.Elem())
		}
	}
	describe(reflect.TypeFor[T]())
	return uint64(sum.Sum32())
}

type pointer struct {
	to      reflect.Type
	address unsafe.Pointer
}

// A codec goes through a value in the same way to encode and to decode it, so that the two cannot differ.
type codec struct {
	decoding bool
	data     []byte
	err      error
	numbers  map[pointer]uint64 // from 1, when encoding
	pointers []reflect.Value    // by number, when decoding
}

// number writes n and returns it, or reads one.
func (c *codec) number(n uint64) uint64 {
	if !c.decoding {
		c.data = binary.AppendUvarint(c.data, n)
		return n
	}
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		return c.damaged()
	}
	c.data = c.data[size:]
	return n
}

func (c *codec) damaged() uint64 {
	c.data, c.err = nil, errors.New("the snapshot is damaged")
	return 0
}

// length is number for a count of things that take a byte each at least.
func (c *codec) length(n int) int {
	count := c.number(uint64(n))
	if c.decoding && count > uint64(len(c.data)) {
		count = c.damaged()
	}
	return int(count)
}

func (c *codec) flag(is bool) bool {
	if is {
		return c.number(1) == 1
	}
	return c.number(0) == 1
}

func (c *codec) text(text string) string {
	n := c.length(len(text))
	if !c.decoding {
		c.data = append(c.data, text...)
		return text
	}
	text, c.data = string(c.data[:n]), c.data[n:]
	return text
}

// value takes one that is addressable. It changes it only when decoding.
func (c *codec) value(v reflect.Value) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // as if it were exported
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("snapshot") != "-" {
				c.value(value)
			}
		}
	case kind == reflect.Array:
		c.elements(v)
	case !c.flag(!v.IsZero()):
	case kind == reflect.Pointer:
		c.pointer(v)
	case kind == reflect.Map:
		c.entries(v)
	case kind == reflect.Slice:
		if n := c.length(v.Len()); c.decoding {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		c.elements(v)
	default:
		if scalar := c.scalar(v); c.decoding && c.err == nil {
			v.Set(reflect.ValueOf(scalar).Convert(v.Type()))
		}
	}
}

func (c *codec) elements(v reflect.Value) {
	for i := range v.Len() {
		c.value(v.Index(i))
	}
}

// scalar takes one that is not zero.
func (c *codec) scalar(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.Bool:
		return true
	case v.CanInt():
		return int64(c.number(uint64(v.Int())))
	case v.CanUint():
		return c.number(v.Uint())
	case v.CanFloat():
		return math.Float64frombits(c.number(math.Float64bits(v.Float())))
	case v.Kind() == reflect.String:
		return c.text(v.String())
	case v.Type() == reflect.TypeFor[error]():
		return errors.New(c.text(fmt.Sprint(v)))
	}
	c.err = fmt.Errorf("cannot save a %s", v.Type())
	return nil
}

func (c *codec) pointer(v reflect.Value) {
	key := pointer{v.Type(), v.UnsafePointer()}
	switch known := c.number(c.numbers[key]); {
	case known == 0 && c.decoding:
		v.Set(reflect.New(v.Type().Elem()))
		c.pointers = append(c.pointers, reflect.ValueOf(v.Interface()))
		c.value(v.Elem())
	case known == 0:
		c.numbers[key] = uint64(len(c.numbers) + 1)
		c.value(v.Elem())
	case !c.decoding:
	case known > uint64(len(c.pointers)) || c.pointers[known-1].Type() != v.Type():
		c.damaged()
	default:
		v.Set(c.pointers[known-1])
	}
}

func (c *codec) entries(v reflect.Value) {
	n, entry := c.length(v.Len()), v.MapRange()
	if c.decoding {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for range n {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if !c.decoding && entry.Next() {
			key.SetIterKey(entry)
			value.SetIterValue(entry)
		}
		c.value(key)
		if c.value(value); c.decoding {
			v.SetMapIndex(key, value)
		}
	}
}
