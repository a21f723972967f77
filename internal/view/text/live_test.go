package text

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestLiveDrawsOverTheLastPageAndOnlyWhatFits(t *testing.T) {
	var out strings.Builder
	live := NewLive(&out)
	show := func(lines ...string) {
		p := NewPage(Screen{Width: 12, Height: 3})
		p.lines = lines
		rig.Must(t, live.Show(p))
	}
	show("one")
	show("one")
	show("twelve chars", "", "b", "c")
	rig.Must(t, live.Aside(func() { out.WriteString("<aside>") }))
	show("a", "b", "c", "d")
	rig.Must(t, live.Close())
	show("too late")

	second := home + "twelve chars\r\nb" + clearRight + "\r\nc" + clearRight
	if diff := cmp.Diff(enter+home+"one"+clearRight+"\r\n"+clearBelow+
		second+leave+"<aside>"+enter+second+
		home+"a"+clearRight+"\r\nb"+clearRight+"\r\n2 more line~"+
		leave+"a\nb\nc\nd\n", out.String()); diff != "" {
		t.Error(diff)
	}
}
