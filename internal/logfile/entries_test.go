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
		n, lines := 0, newLineReader(io.MultiReader(strings.NewReader(log.String()), iotest.ErrReader(broken)), ndjson.Position{})
		for e := range lines.decoded(cores) {
			if n++; e.number != n || e.after.Offset != ends[n-1] || (e.err != nil) != (n%500 == 0) || e.err == nil && *timeOf(e.record) != float64(n) {
				t.Fatalf("on %d cores, line %d is %+v", cores, n, e)
			}
		}
		if n != count || !errors.Is(lines.err, broken) {
			t.Errorf("on %d cores: %d entries and %v, want %d and the error", cores, n, lines.err, count)
		}
		for e := range newLineReader(strings.NewReader(log.String()), ndjson.Position{}).decoded(cores) {
			if e.number == 2*batchLines {
				break // a yield after this would panic
			}
		}
	}
}
