package atomicfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
)

// longList is the length from which a list is encoded an entry at a time.
const longList = 100

// Encode writes document as the indented JSON that every document is kept in.
//
// A job's lists of nodes and GPUs can come to tens of megabytes, and encoding/json
// would hold that several times over. So the document is encoded with only the
// first entry of each long list, and the others are put in as it is written.
func Encode(w io.Writer, document any) error {
	short, lists := shorten(document)
	var text, entry bytes.Buffer
	if err := newEncoder(&text, "").Encode(short); err != nil {
		return err
	}
	if lists == nil {
		_, err := w.Write(text.Bytes())
		return err
	}
	const indent = "    "
	out, entries := bufio.NewWriterSize(w, 64<<10), newEncoder(&entry, indent)
	for _, list := range lists {
		// No string holds a newline, so these find the document's own key and the end of its list.
		begin := bytes.Index(text.Bytes(), []byte("\n  \""+list.key+"\": ["))
		_, _ = out.Write(text.Next(begin + bytes.Index(text.Bytes()[begin:], []byte("\n  ]")))) // Flush returns any error
		for i := 1; i < list.Len(); i++ {
			entry.Reset()
			entry.WriteString(",\n" + indent)
			if err := entries.Encode(list.Index(i).Addr().Interface()); err != nil {
				return err
			}
			_, _ = out.Write(bytes.TrimSuffix(entry.Bytes(), []byte("\n")))
		}
	}
	_, _ = out.Write(text.Bytes())
	return out.Flush()
}

func newEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	return encoder
}

type list struct {
	key string
	reflect.Value
}

// shorten returns a copy of a struct with each long list of structs cut to one entry, and those lists in order.
func shorten(document any) (short any, lists []list) {
	whole := reflect.Indirect(reflect.ValueOf(document))
	if _, own := document.(json.Marshaler); own || whole.Kind() != reflect.Struct {
		return document, nil
	}
	cut := reflect.New(whole.Type()).Elem()
	cut.Set(whole)
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		for field, value := range v.Fields() {
			switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case field.Anonymous && key == "" && value.Kind() == reflect.Struct:
				visit(value)
			case key != "" && key != "-" && value.Kind() == reflect.Slice && value.Len() >= longList && field.Type.Elem().Kind() == reflect.Struct:
				lists = append(lists, list{key, value.Slice(0, value.Len())})
				value.SetLen(1)
			}
		}
	}
	visit(cut)
	return cut.Interface(), lists
}
