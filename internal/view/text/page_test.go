package text

import (
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

func TestScreenOfAPipe(t *testing.T) {
	for env, want := range map[string]Screen{
		"":                                {Width: 80},
		"COLUMNS=132 LANG=en_AU.UTF-8":    {Width: 132, Unicode: true},
		"COLUMNS=wide LC_CTYPE=C.utf8":    {Width: 80, Unicode: true},
		"COLUMNS=-3 LC_ALL=C LANG=C.utf8": {Width: 80},
		"COLUMNS=1 LANG=de_DE.ISO-8859-1": {Width: minWidth},
	} {
		values := map[string]string{}
		for setting := range strings.FieldsSeq(env) {
			name, value, _ := strings.Cut(setting, "=")
			values[name] = value
		}
		if got := ScreenOf(&strings.Builder{}, func(name string) string { return values[name] }); got != want {
			t.Errorf("%q gives %+v, want %+v", env, got, want)
		}
	}
}

func TestATableClipsThenDropsThenUnfolds(t *testing.T) {
	columns := []Column{{Title: "NAME", Clip: true}, {Title: "NONE"}, {Title: "QUEUE", Drop: 1}, {Title: "SU", Right: true}}
	rows := [][]string{{"気候モデルの実験です", "", "normal", "1200"}, {"cafe\u0301\x1b", "", "gpu", "7"}}
	for width, want := range map[int]string{
		34: "NAME                  QUEUE     SU\n気候モデルの実験です  normal  1200\ncafe\u0301\\x1b              gpu        7\n",
		26: "NAME          QUEUE     SU\n気候モデル…   normal  1200\ncafe\u0301\\x1b      gpu        7\n",
		17: "NAME           SU\n気候モデル…  1200\ncafe\u0301\\x1b        7\n",
		15: "気候モデルの実\n験です\n  queue normal,\n  su 1200\ncafe\u0301\\x1b\n  queue gpu, su\n  7\n",
	} {
		p := NewPage(Screen{Width: width, Unicode: true})
		p.Table(columns, rows)
		if diff := cmp.Diff(want, p.String()); diff != "" {
			t.Errorf("at %d columns:\n%s", width, diff)
		}
	}
}

func TestSectionsWrapBesideTheirLabel(t *testing.T) {
	p := NewPage(Screen{Width: 36})
	p.Blank()
	p.Section("Nothing", "")
	p.Section("Memory", "318 MiB working peak on the fullest node", "", "é")
	p.Blank()
	if diff := cmp.Diff("Memory    318 MiB working peak on\n          the fullest node\n          \\u00e9\n", p.String()); diff != "" {
		t.Error(diff)
	}
}

// wantFit holds for all that is drawn without colour.
func wantFit(t *testing.T, s Screen, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if widthOf(line) > s.Width || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) || !s.Unicode && !isASCII(line) {
			t.Fatalf("%+v cannot show %q", s, line)
		}
	}
}

func FuzzAnyTextFits(f *testing.F) {
	for _, seed := range []string{"plain words here", "\x1b]0;x\a\u202e\xff", "気候モデルの実験です 👍🏽❤️", "\u0301a \u0301 \u0600 b"} {
		f.Add(seed, uint8(3), true)
		f.Add(seed, uint8(30), false)
	}
	f.Fuzz(func(t *testing.T, text string, more uint8, utf8 bool) {
		s := Screen{Width: minWidth + int(more), Unicode: utf8}
		p := NewPage(s)
		p.Heading(text)
		p.Section(text, text)
		p.Table([]Column{{Title: text, Clip: true}, {Right: true, Drop: 1}}, [][]string{{text, text}, {}})
		wantFit(t, s, p.String())
	})
}
