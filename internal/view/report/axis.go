package report

import (
	"math"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxTicks = 9
	day      = 24 * 3600
)

// An axis is the wall-clock time that every chart shares, in the job's own zone.
type axis struct {
	from, to float64
	zone     *time.Location
}

func zoneOf(times ...string) *time.Location {
	for _, text := range times {
		if t, err := time.Parse(schema.TimeLayout, text); err == nil {
			_, offset := t.Zone()
			return time.FixedZone("", offset)
		}
	}
	return time.UTC
}

func (a axis) empty() bool { return a.to <= a.from }

// at returns the position of a time on the axis, from 0 to 1.
func (a axis) at(t float64) float64 { return min(max((t-a.from)/(a.to-a.from), 0), 1) }

func (a axis) cells(s *timeline.Series, n int) []timeline.Cell { return s.Cells(a.from, a.to, n) }

// columns returns the first and the last of n columns that a stretch touches. A moment has one.
func (a axis) columns(start, end float64, n int) (first, last int) {
	first = min(int(a.at(start)*float64(n)), n-1)
	return first, max(int(math.Ceil(a.at(end)*float64(n)))-1, first)
}

func (a axis) time(t float64) time.Time { return time.Unix(int64(math.Floor(t)), 0).In(a.zone) }

// moment formats a time to the second, with its date if the job is long enough for the day to be unclear.
func (a axis) moment(t float64) string {
	if a.to-a.from > day/2 {
		return a.time(t).Format("2 Jan 15:04:05")
	}
	return a.time(t).Format(time.TimeOnly)
}

// intervals divides the axis into n equal intervals, and formats each.
func (a axis) intervals(n int) []string {
	step := (a.to - a.from) / float64(n)
	clock, date := time.TimeOnly, ""
	if step >= 120 {
		clock = "15:04"
	}
	if a.to-a.from > day/2 {
		date = "2 Jan "
	}
	all := make([]string, n)
	for i := range all {
		start := a.from + float64(i)*step
		if all[i] = a.time(start).Format(date + clock); step >= 1 {
			all[i] += "–" + a.time(start+step).Format(clock)
		}
	}
	return all
}

type tick struct {
	X, Text string
	// Class is "first" or "last" at an end, and "minor" for one that a narrow page hides.
	Class string
}

// ticks fall on round times of the clock.
func (a axis) ticks() (ticks []tick) {
	span := a.to - a.from
	step := day * math.Ceil(span/day/maxTicks)
	for _, round := range []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200} {
		if span/round <= maxTicks {
			step = round
			break
		}
	}
	_, seconds := a.time(a.from).Zone()
	offset := float64(seconds)
	for n := math.Ceil((a.from + offset) / step); n*step-offset <= a.to; n++ {
		t, layout := n*step-offset, "15:04"
		if step < 60 {
			layout = time.TimeOnly
		} else if math.Mod(n*step, day) == 0 {
			layout = "2 Jan"
		}
		var edge, minor string
		if a.at(t) < 0.04 {
			edge = "first"
		} else if a.at(t) > 0.96 {
			edge = "last"
		}
		if span/step > 4 && math.Mod(n, 2) != 0 {
			minor = "minor"
		}
		ticks = append(ticks, tick{X: share(a.at(t)), Text: a.time(t).Format(layout), Class: human.Join(" ", edge, minor)})
	}
	return ticks
}
