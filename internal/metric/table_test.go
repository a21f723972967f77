package metric

import (
	"math"
	"reflect"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestEachRowIsInItsPlaceAndWhole(t *testing.T) {
	for place, m := range All() {
		if m.ID != ID(place) || m.Label == "" || m.Help == "" || m.Unit == "" || m.Kind == "" || m.Scope == "" {
			t.Errorf("row %d is out of order or lacks a column: %+v", place, m)
		}
		if isCounter := m.Kind == Counter && m.Scope != OfGPU; isCounter != (m.ID < Counters) {
			t.Errorf("%s is on the wrong side of Counters", m.Label)
		}
		if (m.Scope == OfGPU) != (m.GPU != nil) || m.Compare != "" && (m.InJob == nil || m.InStretch == nil) {
			t.Errorf("%s lacks a reader that its other columns need", m.Label)
		}
	}
}

func TestEachMetricIsReadFromItsOwnKey(t *testing.T) {
	for _, m := range All()[:Disk] {
		sample, gpu := schema.Sample{ElapsedSec: new(1.0)}, schema.GPU{}
		record, read := reflect.ValueOf(&sample).Elem(), func() float64 { return m.Of(&sample) }
		if m.Scope == OfGPU {
			record, read = reflect.ValueOf(&gpu).Elem(), func() float64 { return m.GPU(&gpu) }
		}
		if before := read(); !math.IsNaN(before) {
			t.Errorf("%s is %v where nothing was measured", m.Label, before)
		}
		if m.Key == "" || m.ID == CPUsAllowed {
			continue
		}
		sample.CPUUsageSec, sample.NProcs, sample.MemWorkingBytes = new(1.0), 1, new(uint64(1))
		for _, f := range reflect.VisibleFields(record.Type()) {
			if tag := f.Tag.Get("json"); tag == m.Key || tag == m.Key+",omitempty" {
				field := record.FieldByIndex(f.Index)
				if field.Kind() == reflect.Pointer {
					field.Set(reflect.New(f.Type.Elem()))
				}
				field = reflect.Indirect(field)
				field.Set(reflect.ValueOf(42).Convert(field.Type()))
			}
		}
		if got := read(); got != 42 {
			t.Errorf("%s is %v where %s is 42", m.Label, got, m.Key)
		}
	}
}

// The timeline, the phases and a comparison must draw the same I/O as the job's totals.
func TestStorageIsTheProcessesElseTheCgroups(t *testing.T) {
	cgroup := new(uint64(7))
	for want, calls := range map[float64]*uint64{0: new(uint64(0)), 7: nil} {
		sample, job := schema.Sample{ElapsedSec: new(1.0), CgroupIOReadBytes: cgroup}, schema.Merged{}
		sample.IOReadSyscallBytes, job.IOReadSyscallBytes, job.CgroupIOReadBytesTotal = calls, calls, cgroup
		if m := StorageRead.Metric(); m.Of(&sample) != want || Value(m.InJob(&job)) != want {
			t.Errorf("a sample gives %v and the job %v, want %v", m.Of(&sample), Value(m.InJob(&job)), want)
		}
	}
}
