package snapshot

import (
	"errors"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type kinds struct {
	on           bool
	small        int8
	big          uint64
	numbers      [3]float64
	zero, absent *float64
	empty, none  []string
	byName       map[string]*kinds
	all          []*kinds
	problem      error
	passing      any `snapshot:"-"`
}

func example() *kinds {
	shared := &kinds{on: true, small: -3, all: []*kinds{nil}}
	return &kinds{
		big: math.MaxUint64, numbers: [3]float64{math.NaN(), 0, -1.5}, zero: new(0.0), absent: nil, empty: []string{}, none: nil,
		byName: map[string]*kinds{"é": shared, "": {}}, all: []*kinds{shared}, problem: errors.New("torn"),
	}
}

func TestAValueComesBackAsItWas(t *testing.T) {
	saved := example()
	saved.passing = t
	data, err := Encode(saved)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Decode[kinds](data)
	if err != nil {
		t.Fatal(err)
	}
	byText := cmp.Comparer(func(a, b error) bool { return a == nil && b == nil || a != nil && b != nil && a.Error() == b.Error() })
	if diff := cmp.Diff(example(), got, cmp.AllowUnexported(kinds{}), cmpopts.EquateNaNs(), byText); diff != "" || got.all[0] != got.byName["é"] {
		t.Errorf("shared: %v\n%s", got.all[0] == got.byName["é"], diff)
	}
	if _, err := Decode[kinds](data[:len(data)-1]); err == nil {
		t.Error("a snapshot that was cut short was read")
	}
	if _, err := Decode[struct{ on bool }](data); err == nil {
		t.Error("a snapshot was read as another type")
	}
	if _, err := Encode(&struct{ do func() }{func() {}}); err == nil {
		t.Error("a function was saved")
	}
}

func FuzzDecode(f *testing.F) {
	data, _ := Encode(example())
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := Decode[kinds](data); err == nil {
			if _, err := Encode(got); err != nil {
				t.Error(err)
			}
		}
	})
}
