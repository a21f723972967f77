package portal

import (
	"strconv"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/view/report"
)

const (
	absent       = "n/a"
	maxNameRunes = 60
)

// name keeps a user's text from reordering a line, or filling the page. The template keeps it from being markup.
func name(text string) string { return human.Clip(metric.Known(text), maxNameRunes) }

// show formats a value, or returns n/a if it is unknown.
func show(x *float64, as func(float64) string) string {
	if x == nil {
		return absent
	}
	return report.Grouped(as(*x))
}

// labelled is show between two texts, or "" if the value is unknown.
func labelled(before string, x *float64, as func(float64) string, after string) string {
	if x == nil {
		return ""
	}
	return before + show(x, as) + after
}

func count(n int, noun string) string { return report.Grouped(human.Count(n, noun)) }

func size(bytes float64) string { return human.Bytes(uint64(min(max(bytes, 0), 1<<63))) }

// percentOf formats a part of a whole for SVG.
func percentOf(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return strconv.FormatFloat(100*min(max(part/whole, 0), 1), 'f', 2, 64) + "%"
}

func (s Site) unit() string {
	if s.Priced {
		return "SU"
	}
	return "core-hours"
}

// costOf returns cost and waste in the site's unit.
func (s Site) costOf(a *history.Amounts) (cost, waste *float64) {
	if s.Priced {
		return a.SU, a.IdleSU
	}
	return a.ReservedCoreHours, a.IdleCoreHours
}

// wastedShare returns waste as a percentage of cost, or nil.
func (s Site) wastedShare(a *history.Amounts) *float64 {
	if cost, waste := s.costOf(a); cost != nil && waste != nil && *cost > 0 {
		return new(100 * *waste / *cost)
	}
	return nil
}
