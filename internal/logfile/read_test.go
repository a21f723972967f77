package logfile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jobmon/jobmon/ndjson"
)

func TestEntriesComeInOrderOnAnyNumberOfCores(t *testing.T) {
	const count = 40*batchLines + 7
	var log strings.Builder
	var ends []int64
	for n := 1; n <= count; n++ {
		if n%500 == 0 {
			log.WriteString("damage\n")
		} else {
			fmt.Fprintf(&log, `{"event":"job_log","t":%d}`+"\n", n)
		}
		ends = append(ends, int64(log.Len()))
	}
	broken := errors.New("stale file handle")
	for _, cores := range []int{1, 2, 8} {
		n := 0
		for e, err := range Read(io.MultiReader(strings.NewReader(log.String()), iotest.ErrReader(broken)), ndjson.Position{}, cores) {
			if n++; n > count && errors.Is(err, broken) {
				continue
			}
			if e.Number != n || e.After.Offset != ends[n-1] || (e.Fault != nil) != (n%500 == 0) || e.Fault == nil && *TimeOf(e.Record) != float64(n) {
				t.Fatalf("on %d cores, line %d is %+v, %v", cores, n, e, err)
			}
		}
		if n != count+1 {
			t.Errorf("on %d cores: %d entries and errors, want %d", cores, n, count+1)
		}
		for e := range Read(strings.NewReader(log.String()), ndjson.Position{}, cores) {
			if e.Number == 2*batchLines {
				break // a yield after this would panic
			}
		}
	}
}
