package commands

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/series"
	"github.com/jobmon/jobmon/tests/nvml"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestGPUReadingsReachMetricsTailUsageAndExport(t *testing.T) {
	b := newBench(t).withGPUs(nvml.H100(0, "util=92 sm_active=10 power_mw=300000"))
	job := b.start("jobmon run --quiet --total-gpus 1 --job-id " + b.jobID() + " -- " + untilDone)
	b.awaitFile("*.log", `"sm_active_pct"`)
	_, address := b.serve(".")
	status, metrics := fetch(t, "http://"+address.Host+"/metrics?"+address.RawQuery)
	want(t, "status", status, http.StatusOK)
	for name, value := range map[string]string{"busy_ratio": "0.92", "sm_active_ratio": "0.1", "power_watts": "300"} {
		if !regexp.MustCompile(`(?m)^jobmon_gpu_` + name + `\{.*uuid="` + nvml.UUID(0) + `".*\} ` + value + `$`).MatchString(metrics) {
			t.Errorf("jobmon_gpu_%s is not %s in:\n%s", name, value, metrics)
		}
	}
	b.done()
	job.wait().wantStatus(0)

	bucket := rig.Decode[series.Bucket](t, b.run("jobsum tail --bucket 1h | grep sm_active | head -1").stdout)
	closeTo(t, "busy, in tail", *bucket.GPUs[0].UtilPct, 92)
	closeTo(t, "power, in tail", *bucket.GPUPowerWatts, 300)
	total := rig.Decode[[]history.Total](t, b.run("jobsum usage --json").stdout)[0]
	closeTo(t, "GPU-hours", *total.GPUHours, b.job().Merged.SUInputs.WalltimeUsedSec/3600)
	want(t, "the GPU is in its table", strings.Contains(b.run("jobsum export --gpus").stdout, nvml.UUID(0)+",0,"), true)
}
