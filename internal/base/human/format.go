// Package human formats numbers, sizes and text for people, and parses the sizes and times that people
// type. Both commands use it, so their output is consistent.
package human

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Bytes formats a size in binary units, with about three significant digits. Every size that is shown
// to a user goes through it.
func Bytes(n uint64) string {
	if n < 1024 {
		return fmt.Sprintf("%d B", n)
	}
	size, unit := float64(n)/1024, 0
	for size >= 1023.5 {
		size /= 1024
		unit++
	}
	return fmt.Sprintf("%s %ciB", Number(size), "KMGTPE"[unit])
}

// Number formats x with about three significant digits, and never with an exponent.
func Number(x float64) string {
	decimals := 0
	if x > 0 && x < 100 {
		decimals = min(2-int(math.Floor(math.Log10(x))), 6)
	}
	text := strconv.FormatFloat(x, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Percent formats a percentage. One that is small but not zero is shown as "<1%".
func Percent(pct float64) string {
	if pct > 0 && pct <= 0.5 { // a half is rounded to even
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", pct)
}

// Seconds formats a duration in its two largest units.
func Seconds(sec float64) string {
	whole := int64(math.Round(sec))
	switch {
	case whole < 60:
		return Number(sec) + "s"
	case whole < 3600:
		return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
	}
	minutes := (whole + 30) / 60
	return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
}

// Clock formats a time limit as schedulers do: HH:MM:SS.
func Clock(sec uint64) string { return fmt.Sprintf("%02d:%02d:%02d", sec/3600, sec/60%60, sec%60) }

// CoreTime formats CPU time in core-hours, or in core-seconds if it is short.
func CoreTime(sec float64) string {
	if sec < 360 {
		return Amount(sec, "core-second")
	}
	return Amount(sec/3600, "core-hour")
}

// Count formats a number with its noun: "1 node" and "2 nodes".
func Count[N int | uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Amount is Count for a number that need not be whole: "1 CPU" and "1.5 CPUs".
func Amount(x float64, noun string) string {
	if Number(x) == "1" {
		return "1 " + noun
	}
	return Number(x) + " " + noun + "s"
}

// List joins the first few names, and says how many more there are.
func List(names []string) string {
	const most = 6
	if len(names) <= most {
		return Text(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", Text(strings.Join(names[:most], ", ")), len(names)-most)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Clip is [Text] for the first n characters of s, with an ellipsis if there were more.
func Clip(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return Text(s[:i]) + "…"
		}
	}
	return Text(s)
}

// Text escapes whatever in s could move the cursor, restyle a terminal or
// reorder a line, so that a user's text stays text.
func Text(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// ShellWord quotes s, if need be, so that a command that holds it can be pasted.
func ShellWord(s string) string {
	isPlain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/._-+:=@", r)
	}
	if s != "" && strings.TrimFunc(s, isPlain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
