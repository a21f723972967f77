// Package fastjson encodes and decodes the types of package schema faster than
// encoding/json. Decoding is most of the work of reading a job.
//
// Its results are encoding/json's, except that an integer may also be written
// as 5.0 or 1e3. It is quick because one line of a log is much like the last:
// it expects the same keys in the same order, and does not parse a list again
// that has not changed. It knows types only by reflection, and hands whatever
// is unusual or wrong to encoding/json.
package fastjson

import (
	"encoding/json"
	"reflect"
	"sync"
)

// decoders keeps what has been learnt of types and texts, which bears only on speed.
var decoders = sync.Pool{New: func() any { return new(decoder) }} //nolint:gochecknoglobals // a cache

// Unmarshal decodes text into what into points to.
func Unmarshal(text []byte, into any) error {
	if reflect.ValueOf(into).Elem().IsZero() {
		if ok, _ := quickly(text, into, false); ok {
			return nil
		}
	}
	return slowly(text, into)
}

// UnmarshalShared is Unmarshal into a zero value that will never be changed, so
// its lists may be shared with other results. If modest, it has no int of over 9
// digits, no other number of over 18, no number with an exponent, and no null
// for a number that is not optional.
func UnmarshalShared(text []byte, into any) (modest bool, err error) {
	if ok, modest := quickly(text, into, true); ok {
		return modest, nil
	}
	return false, slowly(text, into)
}

func slowly(text []byte, into any) error { return json.Unmarshal(plainIntegers(text), into) }

// quickly leaves into zero if it fails.
func quickly(text []byte, into any, share bool) (ok, modest bool) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	target := reflect.ValueOf(into)
	if !d.decode(text, target, share) {
		target.Elem().SetZero()
		return false, false
	}
	return true, !d.extreme
}
