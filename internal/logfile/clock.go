package logfile

import (
	"math"
	"reflect"

	"github.com/jobmon/jobmon/internal/metric"
)

// leastStepSec is well above the rounding of a sample's two clocks.
const leastStepSec = 1

// clock takes the steps of a node's wall clock out of its log, so that the times
// of an attempt run on from its start. A step would otherwise be charged for.
type clock struct{ ahead float64 }

// notice compares a logged time with the one expected, and returns the size of a new step.
func (c *clock) notice(logged, expected float64) (step float64) {
	if step = metric.Round(logged-c.ahead-expected, 3); math.Abs(step) < leastStepSec {
		return 0
	}
	c.ahead = metric.Round(c.ahead+step, 3)
	return step
}

// corrected returns the record, or a copy of it with the steps taken out.
func corrected[R any](c *clock, record *R) *R {
	if c.ahead == 0 {
		return record
	}
	return c.correct(record).(*R)
}

// correctEvent leaves an event alone if that puts it nearer to the time last.
// It may have been stamped before the step, or on another node.
func (c *clock) correctEvent(event any, last float64) any {
	if t := *timeOf(event); math.Abs(t-c.ahead-last) >= math.Abs(t-last) {
		return event
	}
	return c.correct(event)
}

func (c *clock) correct(record any) any {
	own := reflect.New(reflect.TypeOf(record).Elem())
	own.Elem().Set(reflect.ValueOf(record).Elem())
	t := timeOf(own.Interface())
	*t = metric.Round(*t-c.ahead, 3)
	return own.Interface()
}
