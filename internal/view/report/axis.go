package report

import (
	"fmt"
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

// An axis is the wall-clock time that every chart shares.
type axis struct {
	from, to float64
	zone     *time.Location
	days     bool // the job is long enough for the day to be unclear
}

func zoneOf(times ...string) *time.Location {
	for _, text := range times {
		if t, err := time.Parse(schema.TimeLayout, text); err == nil {
			if _, offset := t.Zone(); offset != 0 {
				return time.FixedZone("UTC"+t.Format("-07:00"), offset)
			}
			break
		}
	}
	return time.UTC
}

// fixedAt returns a zone as it is at one time, so that an axis runs evenly through a change to summer time.
func fixedAt(t float64, zone *time.Location) *time.Location {
	return time.FixedZone(time.Unix(int64(t), 0).In(zone).Zone())
}

func (a axis) empty() bool { return a.to <= a.from }

// at returns the position of a time on the axis, from 0 to 1.
func (a axis) at(t float64) float64 { return min(max((t-a.from)/(a.to-a.from), 0), 1) }

// A grid is the columns that cover an axis. They end where a timeline's cells do, so a column's values are of its own time alone.
type grid struct {
	start, step float64
	count       int
}

// gridOf returns about the most columns given, or down to half as many. They are no finer than a timeline's resolution.
func (a axis) gridOf(most int, resolution float64) grid {
	step := max(resolution, 0.125)
	for (a.to-a.from)/step > float64(most) {
		step *= 2
	}
	start := math.Floor(a.from/step) * step
	return grid{start, step, int(math.Ceil((a.to - start) / step))}
}

func (g grid) end() float64 { return g.start + float64(g.count)*g.step }

func (g grid) cells(s *timeline.Series) []timeline.Cell { return s.Cells(g.start, g.end(), g.count) }

// String is for the script.
func (g grid) String() string { return decimal(g.start) + " " + decimal(g.step) }

// viewBox shows the axis's part of a drawing on a grid, whose columns are that wide.
func (a axis) viewBox(g grid, column, top float64, height int) string {
	return fmt.Sprintf("%.4f %g %.4f %d", (a.from-g.start)/g.step*column, top, (a.to-a.from)/g.step*column, height)
}

// touched returns the first and the last of n columns that a stretch touches. A moment has one.
func (a axis) touched(start, end float64, n int) (first, last int) {
	first = min(int(a.at(start)*float64(n)), n-1)
	return first, max(int(math.Ceil(a.at(end)*float64(n)))-1, first)
}

func (a axis) time(t float64) time.Time { return time.Unix(int64(math.Floor(t)), 0).In(a.zone) }

// moment formats a time to the second.
func (a axis) moment(t float64) string {
	if a.days {
		return a.time(t).Format("2 Jan 15:04:05")
	}
	return a.time(t).Format(time.TimeOnly)
}

type tick struct {
	X, Text string
	// Class is "first" or "last" at an end, and "minor" for one that a narrow page hides.
	Class string
}

// ticks fall on round times of the clock. The script follows the same rule when it zooms a saved page.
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
