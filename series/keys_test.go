package series_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/series"
	"github.com/jobmon/jobmon/tests/rig"
)

// promised are the keys that have been released. They may only be added to.
const promised = `t:float64 dt_sec:float64 attempt:int partial:bool?
	nodes_reporting:int nodes_expected:int nodes_starting:int nodes_running:int nodes_silent:int nodes_finished:int
	hosts_starting:[]string? hosts_silent:[]string? hosts_finished:[]string? nodes_by_key:map[string]int?
	cpu_pct_sum:float64? cpu_system_pct_sum:float64? cpuset_cpu_pct_sum:float64? cpus_allowed:float64? cpu_core_seconds:float64?
	mem_bytes:float64? mem_working_bytes:float64? mem_limit_bytes:float64? swap_bytes:float64? n_procs:float64? n_threads:float64?
	io_read_bytes_per_sec:float64? io_write_bytes_per_sec:float64? net_recv_bytes_per_sec:float64? net_sent_bytes_per_sec:float64?
	ib_recv_bytes_per_sec:float64? ib_sent_bytes_per_sec:float64? lustre_read_bytes_per_sec:float64? lustre_write_bytes_per_sec:float64?
	nfs_read_bytes_per_sec:float64? nfs_write_bytes_per_sec:float64? cpu_power_watts:float64? node_power_watts:float64? gpu_power_watts:float64?
	gpus:[]series.GPU?
	hostname:string uuid:string? index:int util_pct:float64? sm_active_pct:float64? tensor_active_pct:float64? dram_active_pct:float64?
	mem_used_bytes:float64? mem_total_bytes:float64? power_watts:float64? temp_c:float64?`

func TestTheKeysAreAsPromisedAndDocumented(t *testing.T) {
	manual := rig.Text(rig.Top(), "docs/reference/api.md") + rig.Text(rig.Top(), "docs/reference/metrics.md")
	var keys []string
	for _, record := range []reflect.Type{reflect.TypeFor[series.Bucket](), reflect.TypeFor[series.GPU]()} {
		for field := range record.Fields() {
			key, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
			keys = append(keys, key+":"+strings.TrimPrefix(field.Type.String(), "*")+map[bool]string{true: "?"}[optional])
			if !strings.Contains(manual, "`"+key+"`") {
				t.Errorf("the reference lacks %s", key)
			}
		}
	}
	if diff := cmp.Diff(strings.Fields(promised), keys); diff != "" {
		t.Errorf("(-promised +now):\n%s", diff)
	}
}

// Each metric has a value of its own, so that none can stand in another's place.
func TestEachMetricComesFromItsOwnKey(t *testing.T) {
	log := start(100, 1) + sample(100, 100, 110, 1, `"cpu_system_sec":0.2,"allowed_cpus":[0,1,2],"cgroup_mem_bytes":4,"mem_working_bytes":5`,
		`"mem_limit_bytes":6,"cgroup_swap_bytes":7,"n_procs":8,"n_threads":9,"io_read_bytes":100,"io_write_bytes":110`,
		`"net_recv_bytes_total":120,"net_sent_bytes_total":130,"ib_recv_bytes_total":140,"ib_sent_bytes_total":150`,
		`"lustre_read_bytes_total":160,"lustre_write_bytes_total":170,"nfs_read_bytes_total":180,"nfs_write_bytes_total":190,"cpu_energy_joules":200,"cpuset_cpu_sec":3`,
		`"gpus":[{"uuid":"u","power_watts":21,"util_pct":22,"sm_active_pct":23,"tensor_active_pct":24,"dram_active_pct":25,"mem_used_bytes":26,"mem_total_bytes":27,"temp_c":28}]`)
	const keys = `cpu_pct_sum cpu_system_pct_sum cpus_allowed mem_bytes mem_working_bytes mem_limit_bytes swap_bytes n_procs n_threads
		io_read_bytes_per_sec io_write_bytes_per_sec net_recv_bytes_per_sec net_sent_bytes_per_sec ib_recv_bytes_per_sec ib_sent_bytes_per_sec
		lustre_read_bytes_per_sec lustre_write_bytes_per_sec nfs_read_bytes_per_sec nfs_write_bytes_per_sec cpu_power_watts gpu_power_watts cpuset_cpu_pct_sum`
	blind := start(100, 1) + `{"event":"job_log","t":105,"dt_sec":5,"elapsed_sec":5}` + "\n"
	buckets := read(t, manifestOf("a", "blind"), map[string]string{"a": log, "blind": blind}, series.Options{})[:1]
	wantTable(t, buckets, keys, "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 30")
	wantTable(t, buckets, "gpus", `[{"hostname":"a","uuid":"u","index":0,"util_pct":22,"sm_active_pct":23,"tensor_active_pct":24,`+
		`"dram_active_pct":25,"mem_used_bytes":26,"mem_total_bytes":27,"power_watts":21,"temp_c":28}]`)
	for key := range strings.FieldsSeq(keys) {
		if buckets[0].NodesByKey[key] != 1 {
			t.Errorf("nodes_by_key = %v, without %s", buckets[0].NodesByKey, key)
		}
	}
}
