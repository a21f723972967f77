package export

import (
	"io"
	"reflect"
	"slices"
)

// CSV writes structs as a table, with a column for each JSON key that is not in without.
func CSV[T any](w io.Writer, rows []*T, forTerminal bool, without ...string) error {
	columns := slices.DeleteFunc(columnsOf(reflect.TypeFor[T](), "", nil), func(c column) bool { return slices.Contains(without, c.name) })
	file, err := newCSV(w, columns, forTerminal)
	if err != nil {
		return err
	}
	all := file.batch()
	for _, r := range rows {
		all.add(row{of: reflect.ValueOf(r).Elem()})
	}
	return file.write(all)
}
