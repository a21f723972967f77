package human

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// longestSec keeps a time within what a time.Duration holds.
const longestSec = 100 * 365 * 24 * 3600

// ParseSize reads a size as Slurm and PBS users write it: "16G", "16gb",
// "1.5GiB" or "512b". Units are binary. A bare number is refused.
func ParseSize(text string) (uint64, error) {
	number, unit := splitUnit(strings.ToLower(strings.TrimSpace(text)))
	value, ok := decimal(number)
	if ok && unit == "" {
		return 0, fmt.Errorf("PBS reads a bare size as bytes and Slurm as MiB; write %[1]sM or %[1]sG", number)
	}
	if ok && len(unit) == 2 && strings.ContainsAny(unit[:1], "kmgt") && (unit[1] == 'c' || unit[1] == 'n') {
		return 0, errors.New("sacct writes c for a size for each CPU, and n for each node; write the whole size")
	}
	scale, known := sizeUnit(unit)
	if !ok || !known || value*scale >= 1<<63 {
		return 0, parseError(text, "not a size; write one such as 512M or 16GB")
	}
	return uint64(math.Round(value * scale)), nil
}

func sizeUnit(unit string) (scale float64, ok bool) {
	scale = 1
	if unit != "" {
		if power := strings.IndexByte("kmgtp", unit[0]); power >= 0 {
			scale, unit = math.Pow(1024, float64(power+1)), unit[1:]
		}
	}
	if unit == "w" { // PBS counts in words too
		return scale * 8, true
	}
	return scale, unit == "" || unit == "b" || (unit == "ib" || unit == "i") && scale > 1
}

// ParseWalltime reads a time limit as Slurm, PBS and Go users write it:
// "48:00:00", "10:30", "2-12", "90m" or "2d". A bare number is refused.
func ParseWalltime(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if _, bare := decimal(text); bare {
		return 0, fmt.Errorf("PBS reads a bare time as seconds and Slurm as minutes; write %[1]ss or %[1]sm", text)
	}
	if d, ok := parseTime(text); ok {
		return d, nil
	}
	return 0, parseError(text, "not a time; write one such as 02:30:00, 2-12 or 90m")
}

// ParseInterval reads a short time. A bare number is seconds.
func ParseInterval(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if _, bare := decimal(text); bare {
		text += "s"
	}
	if d, ok := parseTime(text); ok {
		return d, nil
	}
	return 0, parseError(text, "not a time; write one such as 5, 0.5 or 500ms")
}

func parseTime(text string) (time.Duration, bool) {
	sec, ok := parseClock(text)
	if !ok {
		sec, ok = parseUnits(strings.ToLower(text))
	}
	return time.Duration(math.Round(sec * float64(time.Second))), ok && sec <= longestSec
}

// parseClock reads [[D:]H:]M:S, and Slurm's D-H[:M[:S]].
func parseClock(text string) (sec float64, ok bool) {
	units := []float64{86400, 3600, 60, 1}
	days, rest, hasDays := strings.Cut(text, "-")
	if hasDays {
		text = days + ":" + rest
	}
	parts := strings.Split(text, ":")
	if len(parts) < 2 || len(parts) > len(units) {
		return 0, false
	}
	if !hasDays {
		units = units[len(units)-len(parts):]
	}
	for i, part := range parts {
		value, ok := decimal(part)
		if !ok {
			return 0, false
		}
		sec += value * units[i]
	}
	return sec, true
}

// parseUnits reads numbers with their units: a Go duration, or words such as Slurm's "2days".
func parseUnits(text string) (sec float64, ok bool) {
	for text = strings.TrimPrefix(text, "+"); text != ""; {
		number, rest := splitUnit(text)
		end := strings.IndexAny(rest+"0", "0123456789.")
		value, isNumber := decimal(number)
		scale := timeUnit(strings.TrimSpace(rest[:end]))
		if !isNumber || scale == 0 {
			return 0, false
		}
		sec, ok, text = sec+value*scale, true, rest[end:]
	}
	return sec, ok
}

func timeUnit(unit string) (sec float64) {
	switch unit {
	case "ns":
		return 1e-9
	case "us", "µs", "μs":
		return 1e-6
	case "ms":
		return 1e-3
	case "s", "sec", "secs", "second", "seconds":
		return 1
	case "m", "min", "mins", "minute", "minutes":
		return 60
	case "h", "hr", "hrs", "hour", "hours":
		return 3600
	case "d", "day", "days":
		return 86400
	case "w", "week", "weeks":
		return 7 * 86400
	}
	return 0
}

// parseError returns advice as an error, and adds a hint if text has a comma between digits.
func parseError(text, advice string) error {
	if before, after, found := strings.Cut(text, ","); found && strings.TrimRight(before, "0123456789") != before && strings.TrimLeft(after, "0123456789") != after {
		advice += ", with no comma: that could mark decimals or thousands"
	}
	return errors.New(advice)
}

func splitUnit(text string) (number, unit string) {
	unit = strings.TrimLeft(text, "0123456789.")
	return text[:len(text)-len(unit)], strings.TrimSpace(unit)
}

// decimal parses digits and a point only. ParseFloat alone would also accept "inf".
func decimal(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && strings.Trim(text, "0123456789.") == ""
}
