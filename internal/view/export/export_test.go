package export

import (
	"context"
	"encoding/csv"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func jobsIn(t *testing.T, dir string) []Job {
	var r history.Reader
	return slices.Collect(history.Scan(r, []string{dir}, history.Filter{}, func(j history.Job) Job {
		job := Describe(j)
		job.Open, job.Read = j.Entry.Open, func() (history.Job, error) { return j, nil }
		return job
	}, func(err error) { t.Error(err) }))
}

// tableOf returns the CSV's rows, each with only the cells that are not empty.
func tableOf(t *testing.T, table Table, dir string) (rows []map[string]string) {
	var text strings.Builder
	_, err := (&Exporter{Table: table, Note: func(err error) { t.Error(err) }}).Stream(t.Context(), &text, jobsIn(t, dir))
	rig.Must(t, err)
	lines, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	rig.Must(t, err)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, cell := range line {
			if cell != "" {
				row[lines[0][i]] = cell
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func TestAnyKeyBecomesAColumn(t *testing.T) {
	type inner struct {
		Depth *uint64 `json:"depth,omitempty"`
	}
	var got []string
	for _, c := range columnsOf(reflect.TypeFor[struct {
		inner
		Pool  *inner    `json:"pool"`
		Pools []inner   `json:"pools"`
		Rates []float64 `json:"rates"`
		On    bool      `json:"on"`
		When  string    `json:"when" schema:"time"`
		Name  string    `json:"name"`
	}](), "", nil) {
		got = append(got, c.name+" "+[]string{"text", "integer", "float", "boolean", "timestamp"}[c.kind]+map[bool]string{true: " list"}[c.list])
	}
	same(t, "columns", got, []string{"depth integer", "pool_depth integer", "rates float list", "on boolean", "when timestamp", "name text"})

	all := slices.Concat(Samples.columns(), GPUs.columns(), Jobs.columns())
	names := slices.Collect(maps.Keys(needs(Jobs)))
	for _, m := range metric.All() {
		names = append(names, strings.Fields(m.Placeholders)...)
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(c column) bool { return c.name == name }) {
			t.Errorf("the placeholder %s is no column's", name)
		}
	}
}

// The other columns are the schema's keys, which its own contract holds. A key
// that is added there must not take the name of one of these, and so its place.
func TestTheTablesOwnColumnsAreAsPromised(t *testing.T) {
	for _, test := range []struct {
		table   Table
		records []reflect.Type
		own     string
	}{
		{Samples, []reflect.Type{reflect.TypeFor[schema.Sample](), reflect.TypeFor[schema.Lineage]()}, "time cpu_core_seconds"},
		{GPUs, []reflect.Type{reflect.TypeFor[schema.GPU](), reflect.TypeFor[schema.Identity](), reflect.TypeFor[schema.Lineage]()}, "time hostname dt_sec read_t gpu_is_node_scoped"},
		{Jobs, []reflect.Type{reflect.TypeFor[schema.Merged]()}, "state measured_core_hours idle_core_hours gpu_hours gpu_util_pct_avg covers_booking path"},
	} {
		var keys, own []string
		for _, record := range test.records {
			for _, c := range columnsOf(record, "", nil) {
				if slices.Contains(keys, c.name) {
					t.Errorf("two keys would be the column %s of %s", c.name, test.table)
				}
				keys = append(keys, c.name)
			}
		}
		for _, c := range test.table.columns() {
			if !slices.Contains(keys, c.name) {
				own = append(own, c.name)
			}
		}
		same(t, string(test.table), strings.Join(own, " "), test.own)
	}
}

// With every source off, whatever is not null has to be something that is always known.
func TestNoPlaceholderIsExported(t *testing.T) {
	dir := t.TempDir()
	id := `"job_id":"1","user_id":"unknown","queue":"unknown","job_name":"unknown","project":"unknown","hostname":"n1","booked_walltime":"00:00:00","booked_mem":"0b","allowed_cpus":[]`
	rig.WriteFiles(t, dir, map[string]string{"psutil_1_n1.log": `{"event":"job_start","t":100,"interval_sec":1,"cgroup_version":"none",` + id + `}
{"event":"job_source","t":100,"name":"cpu","status":"disabled"}
{"event":"job_source","t":100,"name":"memory","status":"disabled"}
{"event":"job_log","t":101.5,"dt_sec":1.5,"elapsed_sec":1.5,"system_percpu_pct":[],"net_is_node_scoped":true,` + id + "}\n"})
	same(t, "samples", tableOf(t, Samples, dir), []map[string]string{{
		"time": "1970-01-01T00:01:41.500Z", "t": "101.5", "dt_sec": "1.5", "elapsed_sec": "1.5", "job_id": "1", "hostname": "n1", "net_is_node_scoped": "true",
	}})
	for name, cell := range tableOf(t, Jobs, dir)[0] {
		if isZero := slices.Contains([]string{"0", "0.0", "00:00:00", "unknown"}, cell); isZero &&
			!slices.Contains([]string{"lines_skipped", "lines_dropped", "warnings_omitted", "exit_reason"}, name) {
			t.Errorf("the job's %s is %s", name, cell)
		}
	}
}

func TestAMeasuredZeroIsKept(t *testing.T) {
	dir := t.TempDir()
	synth.Job{Duration: time.Second, Load: &synth.Load{}}.Make(t, dir)
	sample, job := tableOf(t, Samples, dir)[0], tableOf(t, Jobs, dir)[0]
	same(t, "a sample's", []string{sample["cpu_pct_sum"], sample["io_read_bytes"], sample["net_recv_bytes"], sample["swap_bytes"]}, []string{"0.0", "0", "0", "0"})
	same(t, "the job's", []string{job["cpu_core_hours"], job["io_read_bytes_total"], job["net_recv_bytes_total"], job["nodes_missing"]}, []string{"0.0", "0", "0", "[]"})
}

func TestALogOfLoggerRS(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"psutil_1_n1.log": `{"event":"job_log","job_id":"1","t":100,"cpu_pct_sum":50,"n_procs":1,"io_read_bytes":0,` +
		`"cgroup_io_read_bytes":9,"net_recv_bytes":2048,"net_sent_packets":3,"gpu_utilization":[30,40],"gpu_power":[0,200],"gpu_power_available":[false,true],"gpu_indices":[2,3]}` + "\n"})
	sample, gpus := tableOf(t, Samples, dir)[0], tableOf(t, GPUs, dir)
	same(t, "the sample", []string{sample["cpu_pct_sum"], sample["io_read_bytes"], sample["cgroup_io_read_bytes"], sample["dt_sec"]}, []string{"50.0", "", "9", ""})
	same(t, "its network traffic", []string{sample["net_recv_bytes"], sample["net_sent_packets"], sample["net_recv_bytes_total"]}, []string{"2048", "3", ""})
	var got []string
	for _, gpu := range gpus {
		got = append(got, strings.Join([]string{gpu["index"], gpu["uuid"], gpu["util_pct"], gpu["power_watts"]}, ","))
	}
	same(t, "its GPUs", got, []string{"2,,30.0,", "3,,40.0,200.0"})
}

func TestRowsAreInOrderAcrossChunks(t *testing.T) {
	dir := t.TempDir()
	synth.Job{Nodes: 2, Duration: 400 * time.Second}.Make(t, dir)
	var keys []string
	for _, row := range tableOf(t, Samples, dir) {
		keys = append(keys, row["hostname"]+row["time"])
	}
	if !slices.IsSorted(keys) || len(slices.Compact(keys)) != 800 {
		t.Errorf("%d rows, sorted: %v", len(keys), slices.IsSorted(keys))
	}
}

func TestNoTextBecomesAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+x": "'+x", "-x": "'-x", "@x": "'@x", "\tx": "'\tx", "\r=x": "'\r'=x", "\u00a0=x": "'\u00a0=x", "＝x": "'＝x", `"=x`: `'"=x`,
		"a;=x": "a;'=x", "a\n@x": "a\n'@x", "lr=0.1-b": "lr=0.1-b", "": "",
	} {
		same(t, text, defuse(text), want)
	}
}

func FuzzEscape(f *testing.F) {
	for _, seed := range []string{"ab12", "../a=b/%41 é", "NULL", nullValue, strings.Repeat("é", 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		escaped := escape(value)
		back, err := url.PathUnescape(escaped)
		if isNull := value == "" || value == schema.Unknown; isNull != (escaped == nullValue) || strings.ContainsAny(escaped, "/=*?[ +") || len(escaped) > longestValue ||
			!isNull && utf8.ValidString(value) && (err != nil || !strings.HasPrefix(value, back) || len(value) <= longestValue/3 && back != value) {
			t.Errorf("%q became %q", value, escaped)
		}
	})
}

func TestALargePartitionIsSplitBetweenJobs(t *testing.T) {
	job := func(project string, samples uint64) Job {
		return Job{identity: schema.Identity{Project: project}, month: "2026-03", samples: samples}
	}
	var got [][2]int
	for _, p := range partsOf([]Job{job("b", 1), job("a", partWeight/2), job("a", partWeight/2), job("a", 1), job("b", 1), job("b", 1)}, Samples) {
		got = append(got, [2]int{p.number, len(p.jobs)})
	}
	same(t, "each part's number and jobs", got, [][2]int{{0, 2}, {1, 1}, {0, 3}})
}

func TestAnInterruptedExportLeavesTheEarlierOne(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	synth.Job{Duration: 3 * time.Second}.Make(t, dir)
	e, jobs := &Exporter{Table: Samples, Parquet: true}, jobsIn(t, dir)
	both := func(ctx context.Context) (error, error) {
		_, hiveErr := e.Hive(ctx, filepath.Join(out, "hive"), jobs)
		_, fileErr := e.File(ctx, filepath.Join(out, "file"), jobs)
		return hiveErr, fileErr
	}
	files := func() map[string]string {
		all := map[string]string{}
		rig.Must(t, fs.WalkDir(os.DirFS(out), ".", func(name string, _ fs.DirEntry, err error) error { all[name] = rig.Text(out, name); return err }))
		return all
	}
	rig.Must(t, errors.Join(both(t.Context())))
	before := files()
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if hiveErr, fileErr := both(stopped); hiveErr == nil || fileErr == nil {
		t.Errorf("got %v and %v", hiveErr, fileErr)
	}
	same(t, "files", files(), before)
}

func TestWhatLoggerRSOrAnAbsentNodeCannotTellIsNull(t *testing.T) {
	dir := t.TempDir()
	synth.Job{Missing: []int{0}}.Make(t, dir)
	rig.WriteFiles(t, dir, map[string]string{"psutil_2_n1.log": `{"event":"job_log","job_id":"2","hostname":"n1","t":100,"dt_sec":1,"cpu_pct_sum":5,"n_procs":1,` +
		`"gpu_utilization":[40],"gpu_is_node_scoped":true}` + "\n"})
	jobs, sample := tableOf(t, Jobs, dir), tableOf(t, Samples, dir)[0]
	same(t, "no node", []string{jobs[0]["num_nodes_reporting"], jobs[0]["duration_sec"], jobs[0]["walltime_efficiency_pct"]}, []string{"0", "", ""})
	same(t, "logger-rs's job", []string{jobs[1]["gpu_util_pct_avg"], jobs[1]["lines_dropped"]}, []string{"40.0", ""})
	same(t, "its sample", []string{sample["n_procs"], sample["n_procs_unreadable"]}, []string{"1", ""})
	same(t, "its GPU is the node's", tableOf(t, GPUs, dir)[0]["gpu_is_node_scoped"], "true")
}
