package main

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"

	"github.com/jobmon/jobmon/internal/base/human"
)

// streamJSON writes the same text as atomicfile.Encode, a piece at a time.
// encoding/json holds the whole text twice, which for a job of 10,000 nodes
// is 40 MiB more.
func streamJSON(w io.Writer, document any) error {
	encoder := jsontext.NewEncoder(human.JSONWriter(w), jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	return json.MarshalEncode(encoder, document)
}
