// Package record owns turning a line of a log into its type from package schema.
package record

import (
	"bytes"
	"errors"

	// Six times as fast as encoding/json on a sample, and reading logs is all decoding.
	"github.com/goccy/go-json"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// Beyond these, a number is damage, and would overflow the sums that it enters.
const (
	latestTime = 1e11
	longestSec = 1e9
	largestPct = 1e9
)

const samplePrefix = `{"event":"` + schema.EventSample + `"`

// Decode returns a pointer to the line's record, or nil for an event that it
// does not know.
func Decode(line ndjson.Line) (any, error) {
	event, err := eventOf(line)
	if err != nil {
		return nil, err
	}
	record := recordFor(event)
	if record == nil {
		return nil, nil
	}
	if err := json.Unmarshal(line.Text, record); err != nil {
		return nil, explain(line)
	}
	if !plausible(record) {
		return nil, errors.New("a time or a rate is missing or out of range")
	}
	return record, nil
}

// IsSample is a quick test that can miss a sample, but takes nothing else for one.
func IsSample(line ndjson.Line) bool { return bytes.HasPrefix(line.Text, []byte(samplePrefix)) }

func eventOf(line ndjson.Line) (string, error) {
	if line.TooLong {
		return "", errors.New("the line is longer than the limit of 1 MiB")
	}
	if IsSample(line) {
		return schema.EventSample, nil
	}
	var head struct {
		Event string `json:"event"`
	}
	if err := json.Unmarshal(line.Text, &head); err != nil {
		return "", explain(line)
	}
	if head.Event == "" {
		return "", errors.New(`the line has no "event" key`)
	}
	return head.Event, nil
}

func recordFor(event string) any {
	switch event {
	case schema.EventSample:
		return new(schema.Sample)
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

func explain(line ndjson.Line) error {
	switch {
	case json.Valid(line.Text):
		return errors.New("the line is not a record, or a key in it has the wrong type")
	case line.Torn:
		return errors.New("the last line is cut short")
	}
	return errors.New("the line is not JSON")
}

func plausible(record any) bool {
	within := func(x, most float64) bool { return x >= 0 && x <= most }
	optional := func(x *float64, most float64) bool { return x == nil || within(*x, most) }
	switch r := record.(type) {
	case *schema.Start:
		return r.T > 0 && within(r.T, latestTime) && (r.Booking == nil || optional(r.Booking.JobStart, latestTime))
	case *schema.Sample:
		return r.T > 0 && within(r.T, latestTime) && within(r.DtSec, longestSec) && within(r.CPUPctSum, largestPct) &&
			optional(r.ElapsedSec, longestSec) && optional(r.CPUUsageSec, longestSec*largestPct)
	case *schema.End:
		return within(r.T, latestTime) && within(r.DurationSec, longestSec) && within(r.CPUCoreSeconds, longestSec*largestPct)
	}
	return true
}
