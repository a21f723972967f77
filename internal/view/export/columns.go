// Package export writes jobs and their samples as tables, in CSV or Parquet.
// The columns come from the types of package schema.
package export

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

type kind int

const (
	text kind = iota
	integer
	float
	boolean
	timestamp
)

// column is one key of a row's type.
type column struct {
	name    string
	kind    kind
	list    bool
	path    []int            // of fields
	needs   lack             // it is null in a row that lacks any of these
	metrics []*metric.Metric // and in a sample in which any of these was not measured
}

// columnsOf lists a struct's keys. Those of an object in it have its key before
// theirs. A list of objects has no place in a row, and is left out.
func columnsOf(t reflect.Type, prefix string, path []int) (columns []column) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		c, of := column{name: prefix + name, path: slices.Concat(path, field.Index)}, field.Type
		if c.list = of.Kind() == reflect.Slice; c.list || of.Kind() == reflect.Pointer {
			of = of.Elem()
		}
		switch {
		case field.Anonymous:
			columns = append(columns, columnsOf(of, prefix, c.path)...)
			continue
		case name == "":
			continue
		case of == reflect.TypeFor[time.Time]() || field.Tag.Get("schema") == "time":
			c.kind = timestamp
		case of.Kind() == reflect.Struct && !c.list:
			columns = append(columns, columnsOf(of, c.name+"_", c.path)...)
			continue
		case of.Kind() == reflect.Float64:
			c.kind = float
		case of.Kind() == reflect.Bool:
			c.kind = boolean
		case of.ConvertibleTo(reflect.TypeFor[int64]()):
			c.kind = integer
		case of.Kind() != reflect.String:
			continue
		}
		columns = append(columns, c)
	}
	return columns
}

// row is a struct of a table's type, and what was not measured in it.
type row struct {
	of     reflect.Value
	lacks  lack
	sample *schema.Sample
}

// cell is one value that is not null.
type cell struct {
	text    string
	integer int64 // also 1 for true, and Unix milliseconds
	float   float64
}

// in returns the column's field in a row, unless it is null there.
func (c *column) in(r row) (field reflect.Value, ok bool) {
	if c.needs&r.lacks != 0 {
		return field, false
	}
	for _, m := range c.metrics {
		if inWindow := m.InWindow != nil && metric.Inherited(r.sample); !inWindow && math.IsNaN(m.Of(r.sample)) {
			return field, false
		}
	}
	field = r.of
	for _, i := range c.path {
		if field = field.Field(i); field.Kind() == reflect.Pointer {
			if field.IsNil() {
				return field, false
			}
			field = field.Elem()
		}
	}
	isEmpty := c.needs&value != 0 && (field.IsZero() || c.list && field.Len() == 0)
	return field, !isEmpty && (!c.list || !field.IsNil())
}

// cellOf converts a field, or an element of a list. Integers are signed, as every engine's are.
func (c *column) cellOf(v reflect.Value) (result cell, ok bool) {
	switch {
	case c.kind == text:
		result.text = v.String()
		return result, c.list || result.text != "" && (c.needs&name == 0 || result.text != schema.Unknown)
	case c.kind == float:
		return cell{float: v.Float()}, true
	case c.kind == boolean && v.Bool():
		return cell{integer: 1}, true
	case c.kind == boolean:
		return cell{}, true
	case c.kind == integer && v.CanInt():
		return cell{integer: v.Int()}, true
	case c.kind == integer:
		return cell{integer: int64(min(v.Uint(), math.MaxInt64))}, c.list || v.Uint() <= math.MaxInt64
	}
	moment, isTime := reflect.TypeAssert[time.Time](v)
	if !isTime {
		moment, _ = time.Parse(schema.TimeLayout, v.String())
	}
	return cell{integer: moment.UnixMilli()}, !moment.IsZero()
}
