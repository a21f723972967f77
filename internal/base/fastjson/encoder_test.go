package fastjson

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
)

func sameAsEncodingJSON[T any](t *testing.T, plan *Plan[T], record *T) {
	t.Helper()
	var want bytes.Buffer
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	wantErr := encoder.Encode(record)
	got, err := plan.Of(record).AppendJSON([]byte("kept"))
	if (err != nil) != (wantErr != nil) || err == nil && string(got)+"\n" != "kept"+want.String() {
		t.Fatalf("got  %s, %v\nwant kept%s, %v", got, err, &want, wantErr)
	}
}

// fill sets every field at random; each is left at zero with the chance given.
func fillRandomly(v reflect.Value, r *rand.Rand, zero float64) {
	if v.Kind() != reflect.Struct && r.Float64() < zero {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fillRandomly(field, r, zero)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fillRandomly(v.Elem(), r, zero)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), r.IntN(4), 4))
		for i := range v.Len() {
			fillRandomly(v.Index(i), r, zero)
		}
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(int64(r.Uint64()) >> r.IntN(64))
	case reflect.Uint64:
		v.SetUint(r.Uint64() >> r.IntN(64))
	case reflect.Float64:
		v.SetFloat(float64(r.Uint64()>>r.IntN(64)) / math.Pow10(r.IntN(9)))
	case reflect.String:
		v.SetString([]string{"n1", "<a&b>", `"\`, "\n\x00\x7f", "é\u2028\xff"}[r.IntN(5)])
	default:
		panic("teach fill the type " + v.Type().String())
	}
}

func TestEveryFieldOfASample(t *testing.T) {
	plan, r := NewPlan[schema.Sample](), rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		var sample schema.Sample
		fillRandomly(reflect.ValueOf(&sample).Elem(), r, float64(i%5)/4)
		sameAsEncodingJSON(t, plan, &sample)
	}
}

func TestOtherTypesAreLeftToEncodingJSON(t *testing.T) {
	type record struct {
		When     time.Time
		Bytes    []byte         `json:"bytes,omitempty"`
		Map      map[string]int `json:"map,omitempty"`
		Small    *int32         `json:"small,omitempty"`
		Nothing  struct{}       `json:"nothing,omitempty"`
		Skipped  int            `json:"-"`
		internal int
	}
	plan := NewPlan[record]()
	sameAsEncodingJSON(t, plan, &record{Map: map[string]int{}, Bytes: []byte{}})
	sameAsEncodingJSON(t, plan, &record{time.Unix(1, 0), []byte("a"), map[string]int{"<": 1}, new(int32(1)), struct{}{}, 1, 1})
}

func TestASampleAllocatesNothing(t *testing.T) {
	plan, text := NewPlan[schema.Sample](), make([]byte, 4096)
	sample := &schema.Sample{T: 1700000000.123, CPUUsageSec: new(0.000001), SystemPerCPUPct: []float64{99.9, 0}}
	if n := testing.AllocsPerRun(10, func() { _, _ = plan.Of(sample).AppendJSON(text[:0]) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzScalars(f *testing.F) {
	for _, x := range []float64{
		0, math.Copysign(0, -1), -1.5, 1e-6, 1e-7, 0.1 + 0.2, 999999999.999999, 1e9, 1700000000.001, 1e12, 1e21, math.NaN(), math.Inf(1),
	} {
		f.Add(x, uint64(123456789012345), "a")
	}
	type record struct {
		X, Rounded float64 `json:",omitempty"`
		S          string
	}
	plan := NewPlan[record]()
	f.Fuzz(func(t *testing.T, x float64, digits uint64, s string) {
		sameAsEncodingJSON(t, plan, &record{x, float64(digits>>3) / math.Pow10(int(digits%8)), s})
	})
}
