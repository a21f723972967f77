package logfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

// linesToIdentify is how far into a file a record is looked for.
const linesToIdentify = 1000

// A Head is what any of a job's files says of itself.
type Head struct {
	Event    string `json:"event"`
	Hostname string `json:"hostname"`
	schema.Identity
}

// ReadHead reads a file up to the first line that names a job. Its error says why the file is no log.
func ReadHead(fsys fs.FS, name string) (head Head, err error) {
	text, _, err := Open(fsys, name, 0)
	if err != nil {
		return head, err
	}
	defer text.Close()
	if err := head.read(text); err != nil {
		return head, FileError(name, err)
	}
	return head, nil
}

func (h *Head) read(text io.Reader) error {
	lines := ndjson.NewScanner(text, ndjson.Position{})
	notALog := errors.New(`not a job's log: no line is a JSON record with a "job_id"`)
	for n := range linesToIdentify {
		line, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF) && n == 0:
			return errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return notALog
		case err != nil:
			return err
		case line.TooLong:
			notALog = fmt.Errorf("not a job's log: line %d is longer than the limit of 1 MiB", n+1)
		case json.Unmarshal(line.Text, h) == nil && h.JobID != "":
			return nil
		}
	}
	return notALog
}
