package lifecycle

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/agent/control"
)

func TestMarksAreLoggedOnce(t *testing.T) {
	// Each mark is NAME, then for a rank's its launch and its rank.
	for marks, want := range map[string]string{
		"a b a":                   "a b a",
		"a a":                     "a",
		"ax0 bx0 ax1 bx1":         "a b",
		"ax0 ax1 bx1 ax1 bx0 ax0": "a b a",
		"ax0 bx0 ay0 by0":         "a b a b",
	} {
		var filter markFilter
		var got []string
		for i, mark := range strings.Fields(marks) {
			request := control.Request{Name: mark[:1], T: float64(i)}
			if len(mark) > 1 {
				request.Launch, request.Rank = mark[1:2], mark[2:]
			}
			if filter.admits(request) {
				got = append(got, request.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %v, want %s", marks, got, want)
		}
	}
}

func TestAMarkThatComesByTwoRoutesIsOne(t *testing.T) {
	var filter markFilter
	a, b := control.Request{Name: "a", T: 1}, control.Request{Name: "b", T: 2}
	if !filter.admits(a) || !filter.admits(b) || filter.admits(a) || filter.admits(b) {
		t.Errorf("logged %v", filter.recent)
	}
}
