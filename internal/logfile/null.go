package logfile

import (
	"bytes"
	"fmt"

	"github.com/jobmon/jobmon/schema"
)

// checkNulls refuses a sample in whose text a required number is null, as JSON
// writers spell NaN. Decoding has made that a zero, which would pass for a reading.
func checkNulls(text []byte, decoded any) error {
	s, isSample := decoded.(*schema.Sample)
	for isSample {
		before, after, found := bytes.Cut(text, []byte("null"))
		if !found {
			break
		}
		if key := lastKey(before); isZeroValue(s, key) {
			return fmt.Errorf("the key %q is null", key)
		}
		text = after
	}
	return nil
}

// lastKey returns the key whose value would follow text, or nil.
func lastKey(text []byte) []byte {
	const space = " \t\r\n"
	text, hasColon := bytes.CutSuffix(bytes.TrimRight(text, space), []byte(":"))
	text, hasQuote := bytes.CutSuffix(bytes.TrimRight(text, space), []byte(`"`))
	if !hasColon || !hasQuote {
		return nil
	}
	return text[bytes.LastIndexByte(text, '"')+1:]
}

// isZeroValue looks at the value too, since an inner object may have a key of the same name.
func isZeroValue(s *schema.Sample, key []byte) bool {
	switch string(key) {
	case "cpu_pct_sum":
		return s.CPUPctSum == 0
	case "rss_bytes_sum":
		return s.RSSBytesSum == 0
	case "swap_bytes":
		return s.SwapBytes == 0
	case "n_procs":
		return s.NProcs == 0
	case "n_threads":
		return s.NThreads == 0
	case "io_read_bytes":
		return s.IOReadBytes == 0
	case "io_write_bytes":
		return s.IOWriteBytes == 0
	case "net_recv_bytes":
		return s.NetRecvBytes == 0
	case "net_sent_bytes":
		return s.NetSentBytes == 0
	}
	return false
}
