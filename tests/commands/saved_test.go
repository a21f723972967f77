package commands

import "testing"

func TestASummaryAloneCostsTheSameInEveryCommand(t *testing.T) {
	b := newBench(t)
	b.write(map[string]string{"psutil_5.summary.json": `{"event":"job_summary","schema":"merged-v1","job_id":"5","queue":"normal",
		"t_start":"2026-03-01T09:00:00+0000","t_end":"2026-03-01T14:00:00+0000","num_nodes_reporting":1,"exit_status":0,"cpu_core_hours":10,
		"su_inputs":{"queue":"normal","ncpus":8,"mem_bytes":1073741824,"walltime_used_sec":18000}}`})
	b.run(`export JOBMON_RATES=nci-gadi; { jobsum show --json psutil_5.summary.json; jobsum usage --json; } | grep -c '"su": 80\b'`).wantStdout("2\n")
}
