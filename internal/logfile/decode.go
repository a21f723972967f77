package logfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/jobmon/jobmon/internal/base/fastjson"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

const samplePrefix = `{"event":"` + schema.EventSample + `"`

// decodeLine returns a pointer to the line's record, or nil for an event that it
// does not know. Records share lists, so one must never be changed.
func decodeLine(line ndjson.Line) (any, error) {
	if line.TooLong {
		return nil, errors.New("the line is longer than the limit of 1 MiB")
	}
	if len(line.Text) > 2*longestList && fastjson.LongestList(line.Text) > longestList {
		return nil, fmt.Errorf("a list is longer than the limit of %d", longestList)
	}
	guess := likelyEvent(line.Text)
	record, err := decodeAs(string(guess), line)
	if record != nil && eventOf(record) == string(guess) {
		return record, nil
	}
	var head struct {
		Event string `json:"event"`
	}
	switch headErr := json.Unmarshal(line.Text, &head); {
	case headErr != nil:
		return nil, explain(line, headErr)
	case head.Event == "":
		return nil, errors.New(`the line has no "event" key`)
	case head.Event == string(guess):
		return nil, err
	}
	return decodeAs(head.Event, line)
}

// likelyEvent saves parsing a line twice. It is wrong if an inner object has the key too.
func likelyEvent(text []byte) []byte {
	_, rest, _ := bytes.Cut(text, []byte(`"event"`))
	_, rest, _ = bytes.Cut(rest, []byte(`"`))
	event, _, _ := bytes.Cut(rest, []byte(`"`))
	return event
}

// eventOf relies on each record's having its event first.
func eventOf(record any) string { return reflect.ValueOf(record).Elem().Field(0).String() }

// timeOf returns a pointer to a record's t.
func timeOf(record any) *float64 {
	switch r := record.(type) {
	case *schema.Sample:
		return &r.T
	case *schema.Start:
		return &r.T
	case *schema.End:
		return &r.T
	}
	return reflect.ValueOf(record).Elem().Field(1).Addr().Interface().(*float64) // every other event has it second
}

func decodeAs(event string, line ndjson.Line) (any, error) {
	record := recordFor(event)
	if record == nil {
		return nil, nil
	}
	ordinary, err := fastjson.UnmarshalShared(line.Text, record)
	if err != nil {
		return nil, explain(line, err)
	}
	if err = checkRanges(record); err == nil && !ordinary {
		err = cmp.Or(Sanitize(record), checkNulls(line.Text, record))
	}
	if err != nil {
		return nil, err
	}
	return record, nil
}

func recordFor(event string) any {
	switch event {
	case schema.EventSample:
		return spareSamples.Get()
	case schema.EventStart:
		return new(schema.Start)
	case schema.EventSource:
		return new(schema.SourceChange)
	case schema.EventMark:
		return new(schema.Mark)
	case schema.EventSignal:
		return new(schema.Signal)
	case schema.EventDisk:
		return new(schema.Disk)
	case schema.EventFabric:
		return new(schema.Fabric)
	case schema.EventPrograms:
		return new(schema.Programs)
	case schema.EventSteps:
		return new(schema.Steps)
	case schema.EventProfile:
		return new(schema.ProfileWindow)
	case schema.EventWaits:
		return new(schema.Waits)
	case schema.EventStacks:
		return new(schema.Stacks)
	case schema.EventGPUHealth:
		return new(schema.GPUHealthReport)
	case schema.EventXID:
		return new(schema.XID)
	case schema.EventApp:
		return new(schema.Scrape)
	case schema.EventEnd:
		return new(schema.End)
	}
	return nil
}

func explain(line ndjson.Line, err error) error {
	mismatch, isJSON := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isJSON && mismatch.Field == "":
		return fmt.Errorf("the line is not a record, but a JSON %s", mismatch.Value)
	case isJSON:
		return fmt.Errorf("the key %q has the wrong type: it cannot hold a JSON %.40s", mismatch.Field, mismatch.Value)
	case line.Torn:
		return errors.New("the last line is cut short")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(line.Text, new(struct{}))); ok {
		if named := nameCharacter(nil, line.Text, syntax); named != nil {
			return fmt.Errorf("the line is not JSON: %w", named)
		}
	}
	return errors.New("the line is not JSON")
}
