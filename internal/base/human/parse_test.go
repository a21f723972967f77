package human

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestTimesInWords(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"2days": 48 * time.Hour, "1 hour 30 mins": 90 * time.Minute, "1.5hr": 90 * time.Minute, "90sec": 90 * time.Second, "1week": 168 * time.Hour,
		"1h0m0.5s": time.Hour + time.Second/2, "+5m": 5 * time.Minute, "00:00:01.5": 1500 * time.Millisecond, "0-0:90": 90 * time.Minute,
	} {
		if got, err := ParseWalltime(text); got != want || err != nil {
			t.Errorf("%s = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestWhatHasTwoMeaningsIsRefused(t *testing.T) {
	for text, want := range map[string]string{"1,500s": "no comma", "1 5m": "not a time", "1h30": "not a time", "1d-5h": "not a time", "1mo": "not a time"} {
		if got, err := ParseWalltime(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q = %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"1,500M": "no comma", "4Gc": "for each CPU", "4000Mn": "for each node", "1 5G": "not a size"} {
		if got, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q = %v, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"16Gi", "1.5 gb", "2kw", "48:00:00", "2-12:30", "1h30m0.5s", "2days", "500ms", ".5", "1µs", "1,5"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := ParseSize(text); err == nil {
			if again, err := ParseSize(strconv.FormatUint(size, 10) + "b"); again != size || err != nil {
				t.Errorf("%q is %d bytes, and those are %d, %v", text, size, again, err)
			}
		}
		interval, err := ParseInterval(text)
		if limit, limitErr := ParseWalltime(text); err == nil && interval < 0 || limitErr == nil && (err != nil || limit != interval) {
			t.Errorf("%q is the interval %v, %v, and the limit %v", text, interval, err, limit)
		}
		if want, goErr := time.ParseDuration(text); goErr == nil && want > 0 && want < 1000*time.Hour && (interval-want).Abs() > time.Microsecond {
			t.Errorf("%q is %v, %v; Go has %v", text, interval, err, want)
		}
	})
}
