package series

import (
	"math"
	"reflect"
	"strings"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
)

// column is a metric that has a key in a bucket or in a GPU.
type column struct {
	*metric.Metric
	field int // its index in the struct
	// steps is how many there are to a unit. A value is kept to hundredths, or whole if it
	// is in bytes. Sums of steps are exact, so the order in which nodes are added changes nothing.
	steps float64
}

type columns struct{ node, gpu []column }

func columnsOf() (c columns) {
	for id := range metric.Count {
		switch m := id.Metric(); {
		case m.Series == "":
		case m.Scope == metric.OfGPU:
			c.gpu = append(c.gpu, columnIn[GPU](m))
		default:
			c.node = append(c.node, columnIn[Bucket](m))
		}
	}
	return c
}

func columnIn[T any](m *metric.Metric) column {
	c := column{Metric: m, field: -1, steps: 100}
	if m.Unit == metric.Bytes {
		c.steps = 1
	}
	for field := range reflect.TypeFor[T]().Fields() {
		if strings.HasPrefix(field.Tag.Get("json"), m.Series+",") {
			c.field = field.Index[0]
		}
	}
	return c
}

// in returns the column's value in a window. Seconds per second are given in percent.
func (c column) in(w *logfile.Window) float64 {
	if c.Unit == metric.Seconds {
		return 100 * w.Value(c.ID)
	}
	return w.Value(c.ID)
}

func (c column) set(in any, steps float64) {
	if !math.IsNaN(steps) {
		reflect.ValueOf(in).Elem().Field(c.field).Set(reflect.ValueOf(new(steps / c.steps)))
	}
}
