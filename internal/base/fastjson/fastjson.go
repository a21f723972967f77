// Package fastjson encodes and decodes the types of package schema faster than
// encoding/json. Decoding is most of the work of reading a job.
//
// Its results are the same as encoding/json's, except that an integer may also be written as 5.0 or
// 1e3. It is fast because each line of a log is much like the previous one: it expects the same keys
// in the same order, and does not parse an unchanged list again. It learns types by reflection, and
// passes unusual or invalid input to encoding/json.
package fastjson

import (
	"encoding/json"
	"reflect"
	"sync"
)

// decoders caches what has been learned about types and recent input. It affects only speed.
var decoders = sync.Pool{New: func() any { return new(decoder) }} //nolint:gochecknoglobals // a cache

// Unmarshal decodes text into what into points to.
func Unmarshal(text []byte, into any) error {
	if reflect.ValueOf(into).Elem().IsZero() {
		if ok, _ := decodeFast(text, into, false); ok {
			return nil
		}
	}
	return decodeStandard(text, into)
}

// UnmarshalShared is Unmarshal into a zero value that the caller will never change, so its lists may
// be shared with other results. ordinary is true if the text has no int of over 9 digits, no other
// number of over 18, no number with an exponent, and no null for a required number. The caller can
// then skip its range checks.
func UnmarshalShared(text []byte, into any) (ordinary bool, err error) {
	if ok, ordinary := decodeFast(text, into, true); ok {
		return ordinary, nil
	}
	return false, decodeStandard(text, into)
}

func decodeStandard(text []byte, into any) error { return json.Unmarshal(plainIntegers(text), into) }

// decodeFast leaves into zero if it fails.
func decodeFast(text []byte, into any, share bool) (ok, ordinary bool) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	target := reflect.ValueOf(into)
	if !d.decode(text, target, share) {
		target.Elem().SetZero()
		return false, false
	}
	return true, !d.extreme
}
