package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The peers take the sum and the maximum of these keys, which is far less than jobsum works out.
const peerKeys = "cpu_pct_sum dt_sec rss_bytes_sum mem_working_bytes n_procs n_threads io_read_bytes io_write_bytes net_recv_bytes net_sent_bytes"

const pythonProgram = `
import json, sys
keys = sys.argv[1].split()
samples, sums, peaks = 0, dict.fromkeys(keys, 0), dict.fromkeys(keys, 0)
for name in sys.argv[2:]:
    with open(name) as log:
        for line in log:
            record = json.loads(line)
            if record["event"] == "job_log":
                samples += 1
                for key in keys:
                    value = record[key]
                    sums[key] += value
                    if value > peaks[key]:
                        peaks[key] = value
print(json.dumps({"samples_total": samples, "mem_working_peak_bytes_max_node": peaks["mem_working_bytes"]}))
`

// A reader is a command that prints a finding as JSON.
type reader struct {
	name    string
	command []string
}

type finding struct {
	Samples     int     `json:"samples_total"`
	WorkingPeak float64 `json:"mem_working_peak_bytes_max_node"`
}

type result struct {
	cpu, wall, peakMiB float64
	found              finding
}

func pythonLoop(f files) reader {
	return reader{"Python `json.loads`", append([]string{"python3", "-c", pythonProgram, peerKeys}, f.logs...)}
}

// duckDB is told its columns, which is its quickest way.
func duckDB(program string, f files) reader {
	var columns, aggregates string
	for key := range strings.FieldsSeq(peerKeys) {
		columns += fmt.Sprintf(", %s: 'DOUBLE'", key)
		aggregates += fmt.Sprintf(", sum(%[1]s) AS sum_%[1]s, max(%[1]s) AS max_%[1]s", key)
	}
	query := fmt.Sprintf(`SELECT count(*) AS samples_total, max(mem_working_bytes) AS mem_working_peak_bytes_max_node %s
		FROM read_json('%s', format = 'newline_delimited', columns = {event: 'VARCHAR' %s}) WHERE event = 'job_log'`,
		aggregates, strings.ReplaceAll(filepath.Join(f.dir, "*.log"), "'", "''"), columns)
	return reader{"DuckDB `read_json`", []string{program, "-json", "-c", query}}
}

func jobsum(program string, f files) reader {
	return reader{"`jobsum show --json`", []string{"sh", "-c", `ulimit -n 1024 && exec "$@"`, "sh", program, "show", "--json", f.manifest}}
}

func (r reader) measure(runs int) (result, error) {
	results := make([]result, max(runs, 1))
	for i := range results {
		if err := r.run(&results[i]); err != nil {
			return result{}, fmt.Errorf("%s: %w", r.name, err)
		}
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.cpu, b.cpu) })
	return results[len(results)/2], nil
}

func (r reader) run(into *result) error {
	if err := resetPeakRSS(); err != nil {
		return err
	}
	cmd := exec.Command(r.command[0], r.command[1:]...)
	cmd.Stderr = os.Stderr
	began := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	into.wall, into.cpu = time.Since(began).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	into.peakMiB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	return json.Unmarshal(bytes.Trim(out, "[]\n"), &into.found)
}

// resetPeakRSS makes this process small, because Linux starts a child's peak RSS at its parent's.
func resetPeakRSS() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
