package record

import (
	"errors"
	"fmt"
	"math"
	"reflect"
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
		plausible = within(*TimeOf(record), latestTime)
	}
	if !plausible {
		return errors.New("a time or a rate is missing or out of range")
	}
	return nil
}

// Tame rids a record, or a summary, of numbers that no machine has measured, such
// as a driver's "all ones". An optional key is made absent, so that one bad source
// does not cost every sample. A key that cannot be absent is an error.
func Tame(pointer any) error { return tame(reflect.ValueOf(pointer).Elem(), "") }

func tame(v reflect.Value, key string) error {
	absurd := false
	switch v.Kind() {
	case reflect.Float64:
		if x := math.Abs(v.Float()); x > 0 && x < 1/largest {
			v.SetFloat(0) // dividing by it would overflow
		}
		absurd = math.Abs(v.Float()) > largest
	case reflect.Uint64:
		if key == "booked_mem_bytes" && v.Uint() > largest {
			v.SetZero() // cgroup v1 spells "no limit" as nearly 2^63
		}
		absurd = v.Uint() > largest
	case reflect.Int:
		absurd = v.Int() > largestInt || v.Int() < -largestInt
	case reflect.Pointer:
		if !v.IsNil() && tame(v.Elem(), key) != nil {
			v.SetZero()
		}
	case reflect.Map:
		for name, n := range v.Seq2() {
			if n.CanUint() && n.Uint() > largest {
				v.SetMapIndex(name, reflect.Value{})
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			if err := tame(v.Index(i), key); err != nil {
				return err
			}
		}
	case reflect.Struct:
		return tameFields(v)
	}
	if absurd {
		return fmt.Errorf("the key %q is out of range: %v", key, v)
	}
	return nil
}

func tameFields(v reflect.Value) error {
	if t := v.Type(); t == reflect.TypeFor[schema.ScrapedSeries]() || t == reflect.TypeFor[schema.AppMetric]() {
		return nil // an application may count in any unit, and its fold allows for that
	}
	for field, value := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if err := tame(value, key); err != nil {
			return err
		}
	}
	return nil
}
