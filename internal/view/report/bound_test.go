package report

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// bloat gives every text the value, and every list that many entries; a list within a list has two.
func bloat(v reflect.Value, value string, entries int) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(value)
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				bloat(field, value, entries)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		bloat(v.Elem(), value, entries)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), entries, entries))
		for i := range entries {
			bloat(v.Index(i), value, 2)
		}
	}
}

// A summary can hold any text, and the last level draws nothing whose number grows with the job.
func TestTheLastLevelFitsWhateverTheSummaryHolds(t *testing.T) {
	found, err := locate.Find(synth.Job{Nodes: 5, GPUs: 2}.Make(t, t.TempDir()), ".", "")
	rig.Must(t, err)
	for _, costly := range []string{`"`, "\U000e0001"} { // five bytes as HTML, and ten as an escape
		p := New(load.Settings{}, Options{})
		_, err := p.Update(found)
		rig.Must(t, err)
		m := &p.job.Merged
		bloat(reflect.ValueOf(m).Elem(), strings.Repeat(costly, maxTextRunes+1), 260)
		p.level = len(levels()) - 1
		var text bytes.Buffer
		rig.Must(t, p.Write(&text, View{}))
		rig.Between(t, "the page's size", text.Len(), 100_000, sizeLimit/2)
		if last := p.document(levels()[p.level], View{}); len(last.Maps)+len(last.Nodes) > 0 || last.NotDrawn == "" {
			t.Errorf("the last level has %d maps and %d nodes, and says %q", len(last.Maps), len(last.Nodes), last.NotDrawn)
		}
	}
}
