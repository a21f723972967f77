package history

import (
	"testing"
	"time"
)

func TestPeriodsFollowTheCalendar(t *testing.T) {
	zone, err := time.LoadLocation("Australia/Adelaide") // half an hour off, and its summer time ends on 5 April 2026
	if err != nil {
		t.Fatal(err)
	}
	last := time.Date(2026, 4, 8, 13, 45, 0, 0, zone)
	for days, want := range map[int]struct {
		unit, since string
		count       int
	}{
		1: {"hour", "2026-04-07 13:00", 25}, 7: {"day", "2026-04-01 00:00", 8}, 70: {"week", "2026-01-26 00:00", 11},
		730: {"month", "2024-04-01 00:00", 25}, 3650: {"year", "2016-01-01 00:00", 11},
	} {
		rows := []*Row{{end: last}, {}, {end: last.AddDate(0, 0, -days)}}
		p := PeriodsOf(rows, zone, 30)
		for _, r := range rows {
			p.Add(r)
		}
		first := p.All[0]
		if p.Unit != want.unit || first.Since.Format("2006-01-02 15:04") != want.since || len(p.All) != want.count || first.Jobs != 1 || p.All[want.count-1].Jobs != 1 {
			t.Errorf("%d days are %d %ss, and the first is %+v", days, len(p.All), p.Unit, first)
		}
	}
}
