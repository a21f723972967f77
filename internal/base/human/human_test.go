package human

import (
	"strings"
	"testing"
	"time"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]uint64{
		"16G": 16 << 30, "16gb": 16 << 30, "1.5GiB": 3 << 29, "3072m": 3 << 30, "404316kb": 404316 << 10,
		"3221225472b": 3 << 30, "0b": 0, "2 TB": 2 << 40, "1kw": 8192, "1P": 1 << 50,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%s = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]string{"4096": "bare size", "": "not a size", "-1G": "not a size", "1,5G": "not a size", "G": "not a size", "9000P": "not a size"} {
		if _, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestParseTimes(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"48:00:00": 2 * day, "10:30": 630 * time.Second, "2-12": 60 * time.Hour, "2-12:30": 3630 * time.Minute, "1-00:00:01": day + time.Second,
		"2:00:00:00": 2 * day, "90m": 90 * time.Minute, "90min": 90 * time.Minute, "1h 30m": 90 * time.Minute, "1d12h": 36 * time.Hour, "2D": 2 * day,
	} {
		if got, err := ParseWalltime(text); got != want || err != nil {
			t.Errorf("%s = %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{"90": "bare time", "UNLIMITED": "not a time", "-5m": "not a time", "1:inf": "not a time", "999999999d": "not a time"} {
		if _, err := ParseWalltime(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, text := range []string{"0.5", ".5", "500ms"} {
		if got, err := ParseInterval(text); got != time.Second/2 || err != nil {
			t.Errorf("%s = %v, %v", text, got, err)
		}
	}
}

func TestSpelling(t *testing.T) {
	for _, pair := range [][2]string{
		{Bytes(1023), "1023 B"}, {Bytes(1<<20 - 1), "1 MiB"}, {Bytes(300 << 20), "300 MiB"}, {Bytes(3 << 29), "1.5 GiB"}, {Bytes(1<<64 - 1), "16 EiB"},
		{Seconds(0.05), "0.05s"}, {Seconds(59.7), "1m00s"}, {Seconds(7199), "2h00m"}, {Number(10), "10"}, {Number(1234567), "1234567"},
		{Percent(0.2), "<1%"}, {Percent(0.5), "<1%"}, {Percent(0), "0%"}, {CoreTime(7200), "2 core-hours"},
		{CoreTime(3601), "1 core-hour"}, {CoreTime(1), "1 core-second"}, {Amount(1.01, "CPU"), "1.01 CPUs"}, {Amount(0, "CPU"), "0 CPUs"},
		{List(strings.Fields("a b c d e f g h")), "a, b, c, d, e, f and 2 more"},
		{Text("é \x1b[2J\n\u202e\u009b"), `é \x1b[2J\n\u202e\u009b`},
		{ShellWord("/a/b.json"), "/a/b.json"}, {ShellWord("a $(b) 'c'd"), `'a $(b) '\''c'\''d'`},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
