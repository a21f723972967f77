package logfile

import (
	"encoding/json"
	"math"
	"reflect"

	"github.com/jobmon/jobmon/schema"
)

// AsRead returns what a reader of the log will make of a record that is about to be
// written: nearly always the record itself, which it never changes. It returns nil
// for what is no record or cannot be written, and an error if the line will be skipped.
func AsRead(record any) (any, error) {
	switch record.(type) {
	case *schema.Sample, *schema.Start, *schema.SourceChange, *schema.Mark, *schema.Signal, *schema.Disk, *schema.Fabric,
		*schema.Programs, *schema.Steps, *schema.ProfileWindow, *schema.Waits, *schema.Stacks,
		*schema.GPUHealthReport, *schema.XID, *schema.Scrape, *schema.End:
	default:
		return nil, nil
	}
	v := reflect.ValueOf(record).Elem()
	if checkRanges(record) == nil && isSane(v) {
		return record, nil
	}
	read := reflect.New(v.Type()).Interface()
	if text, err := json.Marshal(record); err != nil || json.Unmarshal(text, read) != nil {
		return nil, nil //nolint:nilerr // its writer counts it as dropped
	}
	if err := checkRanges(read); err != nil {
		return nil, err
	}
	if err := Sanitize(read); err != nil {
		return nil, err
	}
	return read, nil
}

// isSane is true only if Sanitize would leave v as it is.
func isSane(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Float64:
		x := math.Abs(v.Float())
		return x == 0 || x >= 1/largest && x <= largest
	case reflect.Uint64, reflect.Int:
		_, ok := sanitize(v)
		return ok
	case reflect.Pointer:
		return isSane(v.Elem())
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			if !isSane(entry.Value()) {
				return false
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			if !isSane(v.Index(i)) {
				return false
			}
		}
	case reflect.Struct:
		for i := range v.NumField() { // Fields describes each one, at a twentieth of a logger's CPU time
			if !isSane(v.Field(i)) {
				return false
			}
		}
	}
	return true
}
