package export

import (
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/jobmon/jobmon/internal/base/version"
)

// groupRows bounds the memory: a row group is held until it is whole.
const groupRows = 64 << 10

type parquetFile struct {
	writer  *parquet.GenericWriter[any]
	columns []column
}

// inOrder is a group whose columns are in the records' order, not the alphabet's.
type inOrder struct {
	parquet.Group
	fields []parquet.Field
}

func (g inOrder) Fields() []parquet.Field { return g.fields }

func newParquet(w io.Writer, table Table, columns []column) format {
	group, places := parquet.Group{}, map[string]int{}
	for i, c := range columns {
		node := map[kind]parquet.Node{
			text: parquet.Encoded(parquet.String(), &parquet.RLEDictionary), integer: parquet.Int(64), float: parquet.Leaf(parquet.DoubleType),
			boolean: parquet.Leaf(parquet.BooleanType), timestamp: parquet.Timestamp(parquet.Millisecond),
		}[c.kind]
		if c.list {
			node = parquet.List(node)
		}
		group[c.name], places[c.name] = parquet.Optional(node), i
	}
	fields := slices.SortedFunc(slices.Values(group.Fields()), func(a, b parquet.Field) int { return places[a.Name()] - places[b.Name()] })
	return &parquetFile{columns: columns, writer: parquet.NewGenericWriter[any](w,
		parquet.NewSchema(string(table), inOrder{group, fields}), parquet.CreatedBy("jobsum", version.Number, "release"),
		parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows), parquet.PageBufferSize(64<<10),
		parquet.DataPageVersion(1), // which every engine reads
	)}
}

func (f *parquetFile) batch() batch { return &parquetBatch{columns: f.columns} }

func (f *parquetFile) write(rows batch) error {
	_, err := f.writer.WriteRows(rows.(*parquetBatch).made)
	return err
}

func (f *parquetFile) close() error { return f.writer.Close() }

type parquetBatch struct {
	columns []column
	made    []parquet.Row
}

func (b *parquetBatch) rows() int { return len(b.made) }

// add gives each value Parquet's levels: how much of its path is defined, and whether it goes on a list.
func (b *parquetBatch) add(r row) {
	size := len(b.columns)
	if len(b.made) > 0 {
		size = len(b.made[len(b.made)-1])
	}
	values := make(parquet.Row, 0, size)
	for i := range b.columns {
		c := &b.columns[i]
		field, ok := c.in(r)
		switch {
		case ok && c.list && field.Len() == 0:
			values = append(values, parquet.NullValue().Level(0, 1, i))
		case ok && c.list:
			for n := range field.Len() {
				element, _ := c.cellOf(field.Index(n))
				values = append(values, element.value(c.kind).Level(min(n, 1), 2, i))
			}
		default:
			value := parquet.NullValue().Level(0, 0, i)
			if ok {
				if cell, ok := c.cellOf(field); ok {
					value = cell.value(c.kind).Level(0, 1, i)
				}
			}
			values = append(values, value)
		}
	}
	b.made = append(b.made, values)
}

func (c cell) value(k kind) parquet.Value {
	switch k {
	case text:
		// Engines refuse a whole file for one string that is not UTF-8.
		return parquet.ByteArrayValue([]byte(strings.ToValidUTF8(c.text, "\uFFFD")))
	case float:
		return parquet.DoubleValue(c.float)
	case boolean:
		return parquet.BooleanValue(c.integer != 0)
	}
	return parquet.Int64Value(c.integer)
}
