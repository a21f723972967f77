package prom

import (
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func busy(cpuPct, cpuSec float64) *schema.Sample {
	return &schema.Sample{ElapsedSec: new(1.0), CPUPctSum: cpuPct, CPUUsageSec: &cpuSec}
}

func running(host string, s *schema.Sample) live.Node {
	return live.Node{Hostname: host, State: live.Running, Sample: s, Last: s}
}

func scrape(t *testing.T, id schema.Identity, nodes ...live.Node) string {
	t.Helper()
	e, text := New(), new(strings.Builder)
	e.Add(".", live.Job{Manifest: schema.Manifest{Identity: id}, Nodes: nodes})
	rig.Must(t, e.Write(text))
	problems, err := promlint.New(strings.NewReader(text.String())).Lint()
	if err != nil || len(problems) > 0 {
		t.Fatalf("%v %v in:\n%s", err, problems, text)
	}
	return strings.ReplaceAll(text.String(), `job_id="1",dir="."`, "JOB")
}

// wantLines takes "!" before the beginning of a line that must not be there.
func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if prefix, absent := strings.CutPrefix(line, "!"); absent && strings.Contains(text, "\n"+prefix) || !absent && !strings.Contains(text, line+"\n") {
			t.Errorf("want %s in:\n%s", line, text)
		}
	}
}

func TestAJobIsTheSumOfItsNodesInBaseUnits(t *testing.T) {
	a := busy(33.3, 10)
	a.NodeCPUStealPct, a.GPUs = new(5.0), []schema.GPU{{UUID: "u", SMClockMHz: new(1500.0)}}
	wantLines(t, scrape(t, schema.Identity{JobID: "1"}, running("a", a), running("b", busy(200, 5))),
		`jobmon_node_cpus_busy{JOB,hostname="a"} 0.333`, `jobmon_job_cpus_busy{JOB} 2.333`,
		`jobmon_job_cpu_seconds_total{JOB} 15`, `# TYPE jobmon_job_cpu_seconds_total counter`, `# TYPE jobmon_job_cpus_busy gauge`,
		`jobmon_host_cpu_ratio{JOB,hostname="a",mode="steal"} 0.05`, `jobmon_gpu_sm_clock_hertz{JOB,hostname="a",uuid="u",index="0"} 1.5e+09`,
		`!jobmon_job_host_cpu_ratio`)
}

func TestWhatWasNotMeasuredHasNoSeries(t *testing.T) {
	wantLines(t, scrape(t, schema.Identity{JobID: "1"}, running("a", &schema.Sample{ElapsedSec: new(1.0)})),
		`jobmon_node_up{JOB,hostname="a"} 1`, `!jobmon_node_cpus_busy`, `!jobmon_job_memory_bytes`, `!jobmon_job_processes`, `!jobmon_job_storage`)
}

func TestAJobsCounterNeverFalls(t *testing.T) {
	id, other := schema.Identity{JobID: "1"}, live.Node{Hostname: "b", State: live.Finished, Last: busy(100, 5)}
	wantLines(t, scrape(t, id, running("a", busy(100, 10)), other), `jobmon_job_cpu_seconds_total{JOB} 15`, `jobmon_job_cpus_busy{JOB} 1`)
	other.State = live.Silent
	wantLines(t, scrape(t, id, running("a", busy(100, 10)), other), `!jobmon_job_cpu_seconds_total`, `jobmon_node_up{JOB,hostname="b"} 0`)
}

func TestUsersTextStaysALabel(t *testing.T) {
	id := schema.Identity{JobID: "1", JobName: "a\"} 1\nevil{\\\xff", Queue: strings.Repeat("é", longestLabel)}
	wantLines(t, scrape(t, id, running("a", busy(1, 1)), running("a", busy(2, 2))), "!evil",
		`jobmon_job_info{JOB,job_name="a\"} 1\nevil{\\`+"\ufffd"+`",queue="`+strings.Repeat("é", longestLabel/2)+`",attempt="1"} 1`,
		`jobmon_node_cpu_seconds_total{JOB,hostname="a"} 1`, `!jobmon_node_cpu_seconds_total{JOB,hostname="a"} 2`)
}
