package main

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/jobmon/jobmon/internal/base/human"
)

// streamJSON writes the same text as atomicfile.Encode, a piece at a time.
// encoding/json holds the whole text twice, which for a job of 10,000 nodes
// is 40 MiB more. This library is too large to link into jobmon.
func streamJSON(w io.Writer, document any) error {
	encoder := jsontext.NewEncoder(human.JSONWriter(w), jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent("  "))
	return json.MarshalEncode(encoder, document)
}
