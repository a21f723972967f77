package fastjson

import (
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jobmon/jobmon/schema"
)

// assorted has a field of each kind, with keys short enough for a fuzzer to find.
type assorted struct {
	embedded
	U  uint64            `json:"u"`
	I  int               `json:"i,omitempty"`
	B  bool              `json:"b"`
	S  string            `json:"s"`
	PF *float64          `json:"pf"`
	PB *bool             `json:"pb"`
	PO *embedded         `json:"po"`
	LF []float64         `json:"lf"`
	LG []float64         `json:"lg"`
	LI []int             `json:"li"`
	LS []string          `json:"ls"`
	LO []embedded        `json:"lo"`
	M  map[string]uint64 `json:"m"`
	R  json.RawMessage   `json:"r"`
}

type embedded struct {
	F float64 `json:"f"`
	K string  `json:"k"`
}

func schemaTypes() []any {
	return []any{
		schema.Sample{}, schema.Start{}, schema.SourceChange{}, schema.Mark{}, schema.Signal{}, schema.Disk{}, schema.Fabric{},
		schema.ProfileWindow{}, schema.Programs{},
		schema.GPUHealthReport{}, schema.XID{}, schema.Scrape{}, schema.End{}, schema.Manifest{}, schema.NodeSummary{}, schema.Merged{},
	}
}

// agree fails if the quick path takes text, and gives what encoding/json does not.
func agree(t interface{ Fatalf(string, ...any) }, text []byte, of any) (quick bool) {
	want := reflect.New(reflect.TypeOf(of)).Interface()
	err := json.Unmarshal(text, want)
	if _, mismatch := err.(*json.UnmarshalTypeError); mismatch { //nolint:errorlint // it is not wrapped
		want = reflect.New(reflect.TypeOf(of)).Interface()
		err = decodeStandard(text, want)
	}
	for _, share := range []bool{true, true, false} { // the second time, it expects what it finds
		got := reflect.New(reflect.TypeOf(of)).Interface()
		if quick, _ = decodeFast(text, got, share); quick && (err != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("%s\n got %+v\nwant %+v, %v", text, got, want, err)
		}
	}
	return quick
}

// fill gives each field a value, so that a new key in the schema is tested with no edit here.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field)
		}
	case reflect.Pointer:
		if rapid.Bool().Draw(t, "present") {
			v.Set(reflect.New(v.Type().Elem()))
			fill(t, v.Elem())
		}
	case reflect.Slice:
		n := rapid.IntRange(0, 2).Draw(t, "length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(t, v.Index(i))
		}
	case reflect.Map:
		elem := reflect.New(v.Type().Elem()).Elem()
		fill(t, elem)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(rapid.String().Draw(t, "key")), elem)
	case reflect.Float64:
		short := float64(rapid.Int64Range(0, 1e16).Draw(t, "digits")) / 1e6
		v.SetFloat(rapid.OneOf(rapid.Just(short), rapid.Float64()).Draw(t, "float"))
	case reflect.Uint64:
		v.SetUint(rapid.Uint64().Draw(t, "uint"))
	case reflect.Int, reflect.Int64:
		v.SetInt(rapid.Int64().Draw(t, "int"))
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case reflect.String:
		v.SetString(rapid.StringN(0, 4, -1).Draw(t, "string"))
	}
}

func TestEveryTypeOfTheSchemaTakesTheQuickPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, of := range schemaTypes() {
			v := reflect.New(reflect.TypeOf(of))
			fill(t, v.Elem())
			compact, _ := json.Marshal(v.Interface())
			indented, _ := json.MarshalIndent(v.Interface(), "", " ")
			if !agree(t, compact, of) || !agree(t, indented, of) {
				t.Fatalf("a %T was left to encoding/json: %s", of, compact)
			}
		}
	})
}

// TestNearlyJSON draws texts that a fuzzer would take long to find.
func TestNearlyJSON(t *testing.T) {
	oneOf := func(words string) *rapid.Generator[string] { return rapid.SampledFrom(strings.Fields(words)) }
	number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,17})?([eE][-+]?[0-9])?`)
	value := rapid.OneOf(number, rapid.Map(rapid.SliceOfN(number, 0, 3), func(n []string) string { return "[" + strings.Join(n, ",") + "]" }),
		oneOf(`null true false "a" "\u0041" {} {"f":1} {"k":"b"} [{"f":2}] [{},null] ["a"] [null]`))
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			var members []string
			for range rapid.IntRange(1, 3).Draw(t, "members") {
				members = append(members, `"`+oneOf("f k u i b s pf pb po lf lg li ls lo m x F").Draw(t, "key")+`":`+value.Draw(t, "value"))
			}
			text := "{" + strings.Join(members, ",") + "}"
			at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
			for _, text := range []string{text, text + "        ", text[:at], text[:at] + text[at+1:], text[:at] + " " + text[at:], text[:at] + oneOf(`, : " \ 0 . / ] }`).Draw(t, "extra") + text[at:]} {
				agree(t, []byte(text), assorted{})
			}
		}
	})
}

func TestListsOfShortNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.StringMatching(`([0-9]{1,4}(\.[0-9]?[0-9]?)?, ?){1,6}[0-9]`).Draw(t, "list")
		text := []byte(`{"lf":[` + list + `],"s":"padding"}`)
		if quick := agree(t, text, assorted{}); quick != json.Valid(text) {
			t.Fatalf("%s took the quick path: %v", text, quick)
		}
	})
}

func TestWholeNumbersHoweverWritten(t *testing.T) {
	for literal, want := range map[string]uint64{
		"5.0": 5, "1e3": 1000, "1.5E+3": 1500, "500e-2": 5, "-0.0": 0, "0e99999": 0, "18446744073709551615.0": 1<<64 - 1,
	} {
		for _, text := range []string{`{"u":` + literal + `,"s":"1.0"}`, `{"U":` + literal + `,"s":"1.0"}`} { // quickly and slowly
			var got assorted
			if err := Unmarshal([]byte(text), &got); err != nil || got.U != want || got.S != "1.0" {
				t.Errorf("%s gives %d and %q, %v", text, got.U, got.S, err)
			}
		}
	}
	for _, literal := range []string{"5.5", "1e-1", "-1", "1e20", "1e99999", "05", "5.", "+5", `"5"`} {
		if err := Unmarshal([]byte(`{"u":`+literal+`}`), new(assorted)); err == nil {
			t.Errorf("%s was taken for an integer", literal)
		}
	}
}

func TestModestTextsAreKnown(t *testing.T) {
	for text, want := range map[string]bool{
		`{"u":123456789012345678,"f":-0.1234567890123456,"i":123456789}`: true, `{"f":1e3}`: false, `{"i":1234567890}`: false,
		`{"u":1234567890123456789}`: false, `{"lf":[1e300]}`: false, `{"U":1}`: false,
	} {
		for range 2 {
			if got, err := UnmarshalShared([]byte(text), new(assorted)); got != want || err != nil {
				t.Errorf("%s: %v, %v", text, got, err)
			}
		}
	}
}

func TestUnmarshalSharesNothingAndKeepsWhatIsThere(t *testing.T) {
	a, b := assorted{}, assorted{S: "kept"}
	text := []byte(`{"lf":[1],"lg":[1]}`)
	if Unmarshal(text, &a) != nil || Unmarshal(text, &b) != nil || &a.LF[0] == &a.LG[0] || b.S != "kept" {
		t.Errorf("got %+v and %+v", a, b)
	}
}

func TestLongestList(t *testing.T) {
	if got := LongestList([]byte(`{"a":[[1,2],{"b":1,"c":2,"d":3,"e":4},",,,,"],"f":1,"g":2,"h":3}`)); got != 3 {
		t.Errorf("got %d", got)
	}
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	for _, text := range []string{
		`{"f":1.25,"k":"\u00e9\ud800","u":5.0,"i":-3,"b":true,"s":"é","pf":1e2,"pb":false,"po":{"f":0},"lf":[1, 2.5],"lg":[1, 2.5],"li":[],"ls":["a",null],"lo":[{"k":"x"},{}],"m":{"a":1,"a":null}}`,
		`{"x":{"y":["}",1]} , "f" : null,"pf":1,"pf":null}`, `{"lo":[{"f":1}],"lo":[{"k":""}]}`, `{"K":"a","\u212a":"b"}`, `{"r":null}`,
		`{"lf":[1,]}`, `{"f":1,}`, `{"li":[null]}`, `{"f":0.1e}`, "{\"s\":\"\xff\"}", `null`, `{"f":9007199254740993}`, `{"ls":[]}`,
	} {
		f.Add([]byte(text))
	}
	log, _ := os.ReadFile(filepath.FromSlash("../../../tests/releases/testdata/0.1.0/killed/psutil_3_n1.log"))
	f.Add([]byte(strings.Split(string(log), "\n")[12]))
	f.Fuzz(func(t *testing.T, text []byte) {
		agree(t, text, assorted{})
		agree(t, text, schema.Sample{})
		if json.Valid(text) != json.Valid(plainIntegers(text)) {
			t.Errorf("%s became %s", text, plainIntegers(text))
		}
		LongestList(text)
	})
}

func FuzzPlainInteger(f *testing.F) {
	for _, literal := range []string{"5.0", "-12.50e1", "0.001E3", "1e19", "1.5"} {
		f.Add(literal)
	}
	f.Fuzz(func(t *testing.T, literal string) {
		if _, power, _ := strings.Cut(strings.ToLower(literal), "e"); len(power) > 4 || numberEnd([]byte(literal), 0) < len(literal) || !json.Valid([]byte(literal)) {
			return
		}
		want, _ := new(big.Rat).SetString(literal)
		got := plainInteger(literal)
		if value, _ := new(big.Rat).SetString(got); value.Cmp(want) != 0 || want.IsInt() && want.Num().IsInt64() && got != want.Num().String() {
			t.Errorf("%s became %s", literal, got)
		}
	})
}
