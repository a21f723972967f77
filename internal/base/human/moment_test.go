package human

import (
	"testing"
	"time"
)

func TestMoments(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 11*3600))
	for text, want := range map[string]string{
		"2026-03": "2026-03-01T00:00:00+11:00", "2026-03-02": "2026-03-02T00:00:00+11:00", "2026-03-02 09:30": "2026-03-02T09:30:00+11:00",
		"2026-03-02T09:30:05Z": "2026-03-02T09:30:05Z", "2026-03-02T09:30:05-0700": "2026-03-02T09:30:05-07:00", "7d": "2026-03-03T12:00:00+11:00",
		"-7d": "2026-03-03T12:00:00+11:00", "1772442000": "2026-03-02T20:00:00+11:00", "1772442000.25": "2026-03-02T20:00:00.25+11:00",
		"20260301": "", "1772442000000": "", "09:00": "", "2026-13": "", "01/02/2026": "", "7": "", "-7": "", "": "",
	} {
		got := ""
		if moment, ok := ParseMoment(text, now); ok {
			got = moment.Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func FuzzParseMoment(f *testing.F) {
	for _, seed := range []string{"2026-03-02 09:30", "-7d", "1772442000.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if moment, ok := ParseMoment(text, time.Now()); ok && (moment.Year() < 0 || moment.Year() > 9999) {
			t.Errorf("%q is %v", text, moment)
		}
	})
}
