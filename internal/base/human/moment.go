package human

import (
	"math"
	"strings"
	"time"
)

// ParseMoment parses a date or a time (in now's zone unless it names one), Unix seconds, or a time
// before now such as 7d or -7d.
func ParseMoment(text string, now time.Time) (moment time.Time, ok bool) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{"2006-01", time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if moment, err := time.ParseInLocation(layout+zone, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
				return moment, true
			}
		}
	}
	// A smaller number would be a date such as 20260301, or an age with no unit. A larger one is in milliseconds.
	if seconds, ok := decimal(text); ok {
		return time.UnixMilli(int64(math.Round(seconds * 1000))).In(now.Location()), seconds >= 1e8 && seconds < 1e10
	}
	text = strings.TrimPrefix(text, "-")
	// "09:00" and "3-12" would be read as lengths of time, and are more likely meant otherwise.
	ago, err := ParseWalltime(text)
	return now.Add(-ago), err == nil && !strings.ContainsAny(text, ":-")
}
