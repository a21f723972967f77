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
	scale, known := sizeUnit(unit)
	if !ok || !known || value*scale >= 1<<63 {
		return 0, errors.New("not a size; write one such as 512M or 16GB")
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
	return scale, unit == "" || unit == "b" || unit == "ib" && scale > 1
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
	return 0, errors.New("not a time; write one such as 02:30:00, 2-12 or 90m")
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
	return 0, errors.New("not a time; write one such as 5, 0.5 or 500ms")
}

func parseTime(text string) (time.Duration, bool) {
	sec, ok := parseClock(text)
	if !ok {
		sec, ok = parseUnits(strings.ToLower(strings.ReplaceAll(text, " ", "")))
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

// parseUnits reads a Go duration, which may begin with days.
func parseUnits(text string) (sec float64, ok bool) {
	if days, rest, hasDays := strings.Cut(text, "d"); hasDays {
		if sec, ok = decimal(days); !ok || rest == "" {
			return sec * 86400, ok
		}
		sec, text = sec*86400, rest
	}
	d, err := time.ParseDuration(strings.Replace(text, "min", "m", 1))
	return sec + d.Seconds(), err == nil && d >= 0
}

func splitUnit(text string) (number, unit string) {
	unit = strings.TrimLeft(text, "0123456789.")
	return text[:len(text)-len(unit)], strings.TrimSpace(unit)
}

// decimal takes digits and a point only, where ParseFloat also takes "inf".
func decimal(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && strings.Trim(text, "0123456789.") == ""
}
