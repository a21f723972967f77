package commands

import (
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestPrometheusScrapesARunningJob(t *testing.T) {
	b := newBench(t)
	prometheus, err := exec.LookPath("prometheus")
	if err != nil {
		rig.Unavailable(t, "prometheus is not on PATH")
	}
	b.run("umask 077; mkdir out; echo a-token-for-this-test >token").wantStatus(0)
	_, address := b.serve("out --token-file token")
	job := b.start(`jobmon run --dir out --job-id ` + b.jobID() + ` --project 'a"b\c' --interval 0.1 -- ` + untilStop)

	manual := rig.Text(rig.Top(), "docs/reference/api.md")
	config := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(manual)[1]
	for from, to := range map[string]string{"127.0.0.1:9477": address.Host, "/home/me/.jobsum-token": b.dir + "/token", "15s": "1s"} {
		if !strings.Contains(config, from) {
			t.Fatalf("the manual's configuration lacks %s", from)
		}
		config = strings.Replace(config, from, to, 1)
	}
	b.write(map[string]string{"prometheus.yml": config + "rule_files: [" + rig.Top() + "/packaging/monitoring/alerts.yml]\n"})
	b.start("exec " + prometheus + " --config.file prometheus.yml --storage.tsdb.path tsdb --web.listen-address 127.0.0.1:0 >said 2>&1")
	b.awaitFile("said", "ready to receive web requests")
	b.awaitFile("said", "Listening on")
	api := "http://" + regexp.MustCompile(`Listening on.*(127\.0\.0\.1:\d+)`).FindStringSubmatch(b.text("said"))[1] + "/api/v1/"
	results := func(query string) int {
		status, text := fetch(t, api+"query?query="+url.QueryEscape(query))
		if status != http.StatusOK {
			t.Fatalf("%s: %s", query, text)
		}
		return strings.Count(text, `"metric":`)
	}

	of := `{job="jobmon",job_id="` + b.jobID() + `",user="ada"}`
	for _, query := range []string{
		"jobmon_node_up" + of + " == 1", "jobmon_job_memory_working_bytes" + of + " > 0", "rate(jobmon_job_cpu_seconds_total" + of + "[1m]) > 0",
		"jobmon_job_info{project=" + strconv.Quote(`a"b\c`) + "}", "abs(time() - jobmon_node_last_seen_timestamp_seconds) < 60",
	} {
		rig.Eventually(t, query, func() bool { return results(query) == 1 })
	}
	examples := regexp.MustCompile("(?m)^\\| [A-Z].* \\| `(jobmon_.* .*)` \\|$").FindAllStringSubmatch(manual, -1)
	want(t, "queries in the manual", len(examples), 3)
	rig.Eventually(t, examples[0][1], func() bool { return results(examples[0][1]) == 1 })
	want(t, "silent nodes and idle GPUs", results(examples[1][1])+results(examples[2][1]), 0)

	b.write(map[string]string{"stop": ""})
	job.wait().wantStatus(0)
	rig.Eventually(t, "the finished job to leave", func() bool { return results(`{job_id!=""}`) == 0 && results("up == 1") == 1 })

	b.addJobsWithProblems()
	_, text := fetch(t, api+"rules")
	rules := rig.Decode[struct {
		Data struct {
			Groups []struct{ Rules []struct{ Query string } }
		}
	}](t, text).Data.Groups[0].Rules
	want(t, "rules", len(rules), 4)
	for _, rule := range rules {
		rig.Eventually(t, "one job to meet "+rule.Query, func() bool { return results(rule.Query) == 1 })
	}

	dashboard := rig.Decode[struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct {
			List []struct{ Type, Query string }
		}
	}](t, rig.Text(rig.Top(), "packaging/monitoring/grafana-dashboard.json"))
	var queries []string
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" { // label_values is Grafana's own
			queries = append(queries, regexp.MustCompile(`^label_values\((.*), (\w+)\)$`).ReplaceAllString(variable.Query, `label_replace($1, "has", "it", "$2", ".+") and on (has) label_replace(vector(1), "has", "it", "", "")`))
		}
	}
	rig.Between(t, "the dashboard's queries", len(queries), 15, 100)
	variables := strings.NewReplacer("$user", "user1", "$job_id", ".*", "$__rate_interval", "1m")
	for _, query := range queries {
		rig.Eventually(t, "a result of "+query, func() bool { return results(variables.Replace(query)) > 0 })
	}
}

// addJobsWithProblems adds one for each alert, and a healthy one. Their logs reach past now, so that they stay fresh.
func (b *bench) addJobsWithProblems() {
	for id, job := range map[string]synth.Job{
		"healthy": {GPUs: 1}, "stalled": {Load: &synth.Load{}}, "lost": {Nodes: 2, Killed: map[int]time.Duration{1: time.Minute}},
		"idle-gpu": {GPUs: 1, Load: &synth.Load{CPU: 0.9}}, "full": {Load: &synth.Load{CPU: 0.9, Memory: 0.97}},
	} {
		job.JobID, job.Running, job.Start, job.Duration, job.Interval = id, true, time.Now().Add(-5*time.Minute), 8*time.Minute, 10*time.Second
		job.Make(b.T, b.dir+"/out")
	}
}

func TestTheAlertsFireWhenTheyShould(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		rig.Unavailable(t, "promtool is not on PATH")
	}
	for _, args := range [][]string{{"check", "rules", rig.Top() + "/packaging/monitoring/alerts.yml"}, {"test", "rules", "testdata/alerts_test.yml"}} {
		if said, err := exec.Command("promtool", args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args[0], err, said)
		}
	}
}

func TestTheUnitIsValidAndItsCommandServes(t *testing.T) {
	b := newBench(t)
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		rig.Unavailable(t, "systemd-analyze is not on PATH")
	}
	unit := strings.ReplaceAll(rig.Text(rig.Top(), "packaging/jobsum-serve.service"), "/usr/bin", os.Getenv(binVariable))
	b.write(map[string]string{"jobsum-serve.service": unit})
	b.run("systemd-analyze verify --man=no ./jobsum-serve.service 2>&1 | grep jobsum; umask 077; mkdir jobs; echo a-token >token").wantStatus(0).wantStdout("")

	b.env = append(b.env, "JOBMON_DIR=jobs", "CREDENTIALS_DIRECTORY="+b.dir, "JOBSUM_SERVE_FLAGS=--listen 127.0.0.1:0")
	b.start("exec " + regexp.MustCompile(`ExecStart=(.*)`).FindStringSubmatch(unit)[1] + " >url")
	b.awaitFile("url", "token=a-token\n")
	status, _ := fetch(t, strings.TrimSpace(b.text("url")))
	want(t, "the list's status", status, http.StatusOK)
}
