package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// An hour on 8 CPUs of two nodes, a quarter busy, with only the keys that logger-rs has.
const inherited = `{"event":"job_summary","schema":"merged-v1","job_id":"1001","queue":"normal","duration_sec":3600,"exit_status":0,
	"num_nodes_reporting":2,"num_nodes_allocated":2,"total_cpus":8,"samples_total":2,"cpu_core_seconds":7200,"cpu_core_hours":2,"mem_peak_bytes_max_node":5`

const booked = `,"merged_from":"summaries","reserved_core_hours":8,"su_inputs":{"queue":"normal","ncpus":8,"mem_bytes":1024,"ngpus":0,"walltime_used_sec":3600}`

func TestASummaryAloneIsPricedFromTheJobsOwnKeys(t *testing.T) {
	priced := Amounts{new(2.0), new(8.0), new(8.0), new(6.0), new(0.0), new(16.0), new(12.0), schema.Energy{}}
	for name, c := range map[string]struct {
		text string
		want Amounts
	}{
		"no attempts":       {inherited + booked + "}", priced},
		"bare attempts":     {inherited + booked + `,"attempts":[{"attempt":1,"hosts":["a","b"]}]}`, priced},
		"no count of nodes": {`{"event":"job_summary","schema":"merged-v1","job_id":"1001","cpu_core_hours":2` + booked + "}", priced},
		"bare GPUs":         {inherited + `,"gpus":[{"hostname":"a","uuid":"GPU-1"}]}`, Amounts{new(2.0), new(8.0), new(8.0), new(6.0), nil, nil, nil, schema.Energy{}}},
	} {
		dir := t.TempDir()
		rig.WriteFiles(t, dir, map[string]string{mergedName: c.text})
		row := rowsIn(t, reader(t), dir)[0]
		same(t, name, row.Amounts, c.want)
		same(t, name+": use", row.CPUBookingUsedPct, new(25.0))
	}
}

func TestLoggerRSsBookingIsFoundInItsLogs(t *testing.T) {
	dir, files := t.TempDir(), map[string]string{mergedName: inherited + "}"}
	for _, host := range []string{"a", "b"} {
		keys := `"job_id":"1001","queue":"normal","hostname":"` + host + `","allowed_cpus":[0,1,2,3],"booked_mem_bytes":1024`
		files["psutil_1001_"+host+".log"] = `{"event":"job_start","t":100,"booked_mem_is_per_node":true,` + keys + "}\n" +
			`{"event":"job_log","t":3700,"dt_sec":3600,"cpu_pct_sum":100,` + keys + "}\n" + `{"event":"job_end","t":3700,"duration_sec":3600,"exit_status":0}` + "\n"
	}
	rig.WriteFiles(t, dir, files)
	same(t, "SU", rowsIn(t, reader(t), dir)[0].SU, new(16.0))
}

func TestAnImpossibleSummaryWithNoLogsEntersNoSum(t *testing.T) {
	for _, damage := range []string{`"cpu_core_hours":-1`, `"num_nodes_reporting":-1`, `"num_nodes_reporting":9000000000`, `"su_inputs":{"ncpus":-4}`} {
		dir := t.TempDir()
		synth.Job{}.Make(t, dir)
		rig.Must(t, os.Remove(filepath.Join(dir, "psutil_1001_n001.log")))
		rig.WriteFiles(t, dir, map[string]string{mergedName: inherited + "," + damage + "}"})
		var notes []string
		rows := slices.Collect(Scan(reader(t), []string{dir}, Filter{}, RowOf, func(err error) { notes = append(notes, err.Error()) }))
		counts := slices.ContainsFunc(rows, func(r *Row) bool { return r.Amounts != Amounts{} })
		if counts || len(notes) != 1 || !strings.Contains(notes[0], "out of range") {
			t.Errorf("%s: %d rows, and notes %q", damage, len(rows), notes)
		}
	}
}
