package logfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// Beyond these, a number is damage, and would overflow the sums that it enters.
const (
	latestTime  = 1e11
	longestSec  = 1e9
	largestPct  = 1e9
	largest     = 1e18
	largestInt  = math.MaxInt32
	longestList = 1 << 14 // twice the most CPUs that Linux can have
)

func within(x, most float64) bool { return x >= 0 && x <= most }

// checkRanges looks at the keys that place a record in time.
func checkRanges(record any) error {
	optional := func(x *float64, most float64) bool { return x == nil || within(*x, most) }
	var plausible bool
	switch r := record.(type) {
	case *schema.Sample:
		plausible = r.T > 0 && within(r.T, latestTime) && within(r.DtSec, longestSec) && within(r.CPUPctSum, largestPct) &&
			optional(r.ElapsedSec, longestSec) && optional(r.CPUUsageSec, largest) && within(r.IntervalSec, longestSec)
	case *schema.Start:
		plausible = r.T > 0 && within(r.T, latestTime) && within(r.IntervalSec, longestSec) &&
			(r.Booking == nil || optional(r.Booking.JobStart, latestTime))
	case *schema.End:
		plausible = within(r.T, latestTime) && within(r.DurationSec, longestSec) && within(r.CPUCoreSeconds, largest)
	case *schema.Mark:
		plausible = r.T > 0 && within(r.T, latestTime)
	default:
		plausible = within(*timeOf(record), latestTime)
	}
	if !plausible {
		return errors.New("a time or a rate is missing or out of range")
	}
	return nil
}

// Sanitize rids a record, or a summary, of numbers that no machine has measured, such
// as a driver's "all ones". An optional key is made absent, so that one bad source
// does not cost every sample. A key that cannot be absent is an error.
func Sanitize(pointer any) error {
	if key, ok := sanitize(reflect.ValueOf(pointer).Elem()); !ok {
		return fmt.Errorf("the key %q is out of range", key)
	}
	return nil
}

// sanitize returns the innermost key that holds an absurd number, if that is within v.
func sanitize(v reflect.Value) (key string, ok bool) {
	switch v.Kind() {
	case reflect.Float64:
		if x := math.Abs(v.Float()); x > 0 && x < 1/largest {
			v.SetFloat(0) // dividing by it would overflow
		}
		return "", math.Abs(v.Float()) <= largest
	case reflect.Uint64:
		return "", v.Uint() <= largest
	case reflect.Int:
		return "", v.Int() <= largestInt && v.Int() >= -largestInt
	case reflect.Pointer:
		if _, ok := sanitize(v.Elem()); !ok {
			v.SetZero()
		}
	case reflect.Map:
		if counts, ok := v.Interface().(map[string]uint64); ok {
			maps.DeleteFunc(counts, func(_ string, n uint64) bool { return n > largest })
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[[]schema.Filesystem]() { // an object store may claim 16 EiB, which must not cost the others
			all := v.Addr().Interface().(*[]schema.Filesystem)
			*all = slices.DeleteFunc(*all, func(f schema.Filesystem) bool { return f.TotalBytes > largest || f.AvailableBytes > largest })
		}
		for i := range v.Len() {
			if key, ok := sanitize(v.Index(i)); !ok {
				return key, false
			}
		}
	case reflect.Struct:
		return sanitizeFields(v)
	}
	return "", true
}

func sanitizeFields(v reflect.Value) (key string, ok bool) {
	t := v.Type()
	if t == reflect.TypeFor[schema.ScrapedSeries]() || t == reflect.TypeFor[schema.AppMetric]() {
		return "", true // an application may count in any unit, and its fold allows for that
	}
	for i := range v.NumField() {
		if key, ok = sanitize(v.Field(i)); ok {
			continue
		}
		own, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ",")
		if own != "booked_mem_bytes" {
			return cmp.Or(key, own), false
		}
		v.Field(i).SetZero() // cgroup v1 spells "no limit" as nearly 2^63
	}
	return "", true
}
