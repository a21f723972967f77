package query

import (
	"strings"
	"testing"
	"time"
)

func TestTimes(t *testing.T) {
	now := time.Date(2026, 3, 2, 20, 0, 0, 0, time.FixedZone("", 11*3600))
	for text, ago := range map[string]time.Duration{
		"1772442000": 0, "1772441999.75": 250 * time.Millisecond, "-90": 90 * time.Second, "-1h30m": 90 * time.Minute,
		"2026-03-02T08:00:00Z": time.Hour, "2026-03-02T19:00:00+1100": time.Hour, "2026-03-02T19:00:00.5+11:00": time.Hour - time.Second/2,
		"2026-03-02 19:30": 30 * time.Minute, "2026-03-02": 20 * time.Hour, "2026-03": 44 * time.Hour, "10m": 10 * time.Minute,
	} {
		if q, err := (Text{After: text}).Parse(now); err != nil || now.Sub(q.After) != ago {
			t.Errorf("%q is %v ago, want %v: %v", text, now.Sub(q.After), ago, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[Text]string{
		{Bucket: "0"}:             `bucket "0": a bucket is 0.1 s or longer`,
		{Bucket: "often"}:         `bucket "often": not a time`,
		{After: "1772442000000"}:  "not milliseconds",
		{After: "NaN"}:            `after "NaN": not a time`,
		{Before: "9:30"}:          "-10m for ten minutes ago",
		{After: "9", Before: "8"}: `before "8" is earlier`,
		{Limit: "-1"}:             `limit "-1": not a number`,
	} {
		if _, err := text.Parse(time.Now()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("5s", "-10m", "2026-03-02T09:30:00Z", "7")
	f.Add("1e9", "1e11", "0", "")
	f.Fuzz(func(t *testing.T, bucket, after, before, limit string) {
		q, err := Text{bucket, after, before, limit}.Parse(time.Now())
		if err == nil && (q.Limit < 0 || bucket != "" && q.Bucket < shortestBucket || !q.Before.IsZero() && q.Before.Before(q.After)) {
			t.Errorf("took %+v", q)
		}
	})
}
