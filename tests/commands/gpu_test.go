package commands

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/nvml"
	"github.com/jobmon/jobmon/tests/rig"
)

// gpuBin holds a jobmon, a probe with cgo, and the stand-in for NVIDIA's library.
var gpuBin = sync.OnceValues(func() (string, error) { //nolint:gochecknoglobals // built once, and only if a test needs it
	bin := os.Getenv(binVariable)
	dir := filepath.Join(bin, "gpu")
	// A site's probe runs as another user.
	if out, err := exec.Command("sh", "-ec", `cd "$0"; chmod 755 .; mkdir -m 755 gpu; ln jobmon gpu/`, bin).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	_, err := nvml.Build(dir)
	return dir, err
})

func (b *bench) withGPUs(scene ...string) *bench {
	b.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		rig.Unavailable(b.T, "the stand-in for NVML needs a C compiler")
	}
	dir, err := gpuBin()
	rig.Must(b.T, err)
	b.env[0] = "PATH=" + dir + ":" + strings.TrimPrefix(b.env[0], "PATH=")
	b.env = append(append(b.env, nvml.Env(dir, b.dir)...), "JOBMON_INTERVAL=0.1", "JOBMON_GPU_INTERVAL=0.1")
	b.show(scene...)
	return b
}

func (b *bench) show(scene ...string) { b.Helper(); rig.Must(b.T, nvml.Show(b.dir, scene...)) }

func fourCards() []string { return []string{nvml.V100(0), nvml.V100(1), nvml.V100(2), nvml.V100(3)} }

// untilDone is a command that lasts until the file "done" is made.
const untilDone = `sh -c 'until [ -e done ]; do sleep 0.05; done'`

func (b *bench) done() { b.write(map[string]string{"done": ""}) }

// awaitReading waits until any GPU has been read, whatever the load. The last
// reading alone would do, but for its limit of time.
func (b *bench) awaitReading(log string) { b.Helper(); b.awaitFile(log, `"gpus":[{"uuid"`) }

// probesOf returns the probe processes of some loggers.
func probesOf(loggers []int) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		var pid, parent int
		var state string
		if n, _ := fmt.Sscanf(rig.Text(path), "%d (jobmon-probe) %s %d", &pid, &state, &parent); n == 3 && slices.Contains(loggers, parent) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (b *bench) wantGone(pids []int) {
	b.Helper()
	rig.Eventually(b.T, "the probes to end", func() bool {
		return !slices.ContainsFunc(pids, func(pid int) bool {
			stat := rig.Text("/proc", strconv.Itoa(pid), "stat")
			return strings.Contains(stat, "(jobmon-probe)") && !strings.Contains(stat, ") Z ")
		})
	})
}

// statesOf returns what a node's log says of a source, in order.
func statesOf(n rig.Node, name string) (states []string) {
	for _, s := range n.Sources {
		if s.Name == name {
			states = append(states, strings.Join(strings.Fields(s.Status+" "+s.Scope+" "+s.Reason), " "))
		}
	}
	return states
}

func wantState(t *testing.T, n rig.Node, name, start string) {
	t.Helper()
	if states := statesOf(n, name); !slices.ContainsFunc(states, func(s string) bool { return strings.HasPrefix(s, start) }) {
		t.Errorf("%s on %s: %q, want %q", name, n.Hostname, states, start)
	}
}

// cardsOf returns the numbers of the cards in a node's summary.
func cardsOf(n rig.Node) (numbers string) {
	for _, gpu := range n.Saved.GPUs {
		numbers += gpu.UUID[len("GPU-"):][:1]
	}
	return numbers
}

func TestAGPUJob(t *testing.T) {
	b := newBench(t).withGPUs(nvml.H100(0, nvml.Training), nvml.H100(1), nvml.H100(2, "util=92 mem_used=4000 temp=61 power_mw=312500 sm_active=0.76 ecc=5"))
	s := b.start(`LD_BIND_NOW=1 CUDA_VISIBLE_DEVICES=2,1 jobmon run --quiet -- ` + untilDone)
	b.awaitFile("*.log", "sm_active_pct")
	probes := probesOf(b.ours())
	want(t, "probes", len(probes), 1)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	b.wantGone(probes)

	job := b.job()
	node := job.Nodes[0]
	last := node.Samples[len(node.Samples)-1]
	want(t, "the inherited arrays", fmt.Sprint(last.GPUUtilization, last.GPUMemoryUsed, last.GPUTemperature, last.GPUPower, last.GPUInventory),
		"[0 92] [0 4000] [31 61] [70 312.5] {[85520809984 85520809984] [true true] [1 2] false}")
	wantState(t, node, "gpu", "ok job left out: retired_pages (not supported)")
	m := job.Whole(t, "completed")
	idle, busy := m.GPUs[0], m.GPUs[1]
	want(t, "the idle one", fmt.Sprint(idle.UUID, *idle.UtilPctAvg), nvml.UUID(1)+"0")
	want(t, "the busy one", fmt.Sprint(*busy.UtilPctAvg, *busy.SMActivePctAvg, *busy.Health.ECCUncorrected), "92 0.76 0")
	// Both counters rise by 70 W, from a baseline of 9 MJ.
	rig.Between(t, "energy", *m.GPUEnergyJoules, 140*0.1, 140*(*last.ElapsedSec+2))
	for _, programs := range rig.Events[schema.Programs](t, node, schema.EventPrograms) {
		want(t, "the probe is among the job's programs", strings.Contains(fmt.Sprint(programs), "jobmon"), false)
	}
}

func TestAJobShorterThanAnyIntervalHasItsGPUs(t *testing.T) {
	b := newBench(t).withGPUs(nvml.V100(0, "util=7"))
	rig.Eventually(t, "a probe that starts within the limit on a job's end", func() bool {
		r := b.run(`rm -f psutil_*; jobmon run --quiet --interval 3600 --gpu-interval 3600 -- true`).wantStatus(0)
		return !strings.Contains(r.stderr, "no last reading")
	})
	node := b.job().Nodes[0]
	want(t, "busy", fmt.Sprint(node.Saved.GPUUtilizationPeak, node.Saved.GPUIsNodeScoped), "[7] true")
	wantState(t, node, "gpu", "ok node CUDA_VISIBLE_DEVICES is not set")
}

func TestCountersSurviveACrashAndADriverReset(t *testing.T) {
	b := newBench(t).withGPUs(nvml.H100(0), nvml.H100(1, "energy_mj=9000000 ecc=10"), nvml.H100(2))
	s := b.start(`CUDA_VISIBLE_DEVICES=1 jobmon run --quiet -- ` + untilDone)
	b.awaitReading("*.log")
	b.show(nvml.H100(0), nvml.H100(1, "energy_mj=9002000 ecc=11 xid=48"), nvml.H100(2))
	b.awaitFile("*.log", `"xid":48`)
	b.show(nvml.H100(0), nvml.H100(1, "energy_mj=9002000 ecc=11 temp=crash"), nvml.H100(2))
	b.awaitFile("*.log", "jobmon-probe died")
	// The first card has gone too, so that index 1 is now a neighbour's.
	b.show(nvml.H100(1, "energy_mj=3000 ecc=2"), nvml.H100(2))
	b.awaitFile("*.log", `"gpu_energy_joules":5`)
	b.done()
	s.wait().wantStatus(0).wantMessages("some GPU readings are missing: jobmon-probe died (exit status 2): SIGSEGV")
	node := b.job().Nodes[0]
	gpu := node.Saved.GPUs[0]
	want(t, "cards, energy, errors and XIDs", fmt.Sprint(cardsOf(node), *gpu.EnergyJoules, *gpu.Health.ECCUncorrected, gpu.XIDs), "15 3 [48]")
}

func TestALostGPU(t *testing.T) {
	b := newBench(t).withGPUs(nvml.V100(0, "util=80"), nvml.V100(1))
	s := b.start(`jobmon run --quiet -- ` + untilDone)
	b.awaitReading("*.log")
	b.show(nvml.V100(0, "all=lost"), nvml.V100(1, "util=33"))
	b.awaitFile("*.log", `"gpu_utilization":[0,33]`)
	b.done()
	s.wait().wantStatus(0)
	gpu := b.job().Merged.GPUs[0]
	want(t, "lost, and its mean", fmt.Sprint(gpu.Health.Lost, *gpu.UtilPctAvg), "true 80")
}

func TestACallThatNeverReturns(t *testing.T) {
	for name, scene := range map[string]string{"at the start": "driver init=hang", "later": nvml.V100(0, "power_mw=hang")} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).withGPUs(scene)
			s := b.start(`jobmon run --quiet --scrape ` + serveMetrics(t, "up 1\n").URL + ` -- ` + untilDone + `; exit $(($? + 3))`)
			b.awaitFile("*.log", "job_app")
			b.awaitFile("*.log", "job_log")
			probes := probesOf(b.ours())
			b.done()
			s.wait().wantStatus(3).wantMessages("some GPU readings are missing")
			b.wantGone(probes)
			want(t, "GPUs", len(b.job().Whole(t, "completed").GPUs), 0)
		})
	}
}

func TestAProbeDiesWithItsLoggerAndNotBefore(t *testing.T) {
	b := newBench(t).withGPUs(nvml.V100(0))
	s := b.start(`jobmon node --quiet & echo $! >logger; wait`)
	b.awaitReading("*.log")
	logger, _ := strconv.Atoi(strings.TrimSpace(b.text("logger")))
	probes := probesOf([]int{logger})
	for _, number := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGUSR1} {
		rig.Must(t, syscall.Kill(probes[0], number))
	}
	b.show(nvml.V100(0, "util=44"))
	b.awaitFile("*.log", `"util_pct":44`)
	want(t, "the probe, after a scheduler's signals", fmt.Sprint(probesOf([]int{logger})), fmt.Sprint(probes))
	b.show(nvml.V100(0, "util=hang"))
	rig.Eventually(t, "the probe to hang", func() bool {
		samples := b.job().Nodes[0].Samples
		last := samples[len(samples)-1]
		return last.T-last.GPUs[0].T > 1
	})
	rig.Must(t, syscall.Kill(logger, syscall.SIGKILL))
	s.wait()
	b.wantGone(probes)
}

func TestWhyNoGPUIsMeasured(t *testing.T) {
	for script, reason := range map[string]string{
		`CUDA_VISIBLE_DEVICES= jobmon run`:       "unavailable CUDA_VISIBLE_DEVICES names no GPU",
		`jobmon run --total-gpus 0`:              "unavailable the job booked no GPU",
		`jobmon run --disable gpu`:               "disabled",
		`$PLAIN/jobmon run`:                      "unavailable jobmon-probe has no GPU support: built without cgo",
		`cp $PLAIN/jobmon .; PATH= ./jobmon run`: "unavailable jobmon-probe is neither beside jobmon nor on PATH",
		`cp $PLAIN/jobmon .; ./jobmon run`:       "unavailable NVML cannot start: the driver is not loaded",
	} {
		t.Run(reason, func(t *testing.T) {
			b := newBench(t).withGPUs("driver init=unloaded")
			s := b.start("PLAIN=" + os.Getenv(binVariable) + "; " + script + ` --quiet -- /usr/bin/env PATH=/usr/bin:/bin ` + untilDone)
			b.awaitFile("*.log", `"name":"gpu"`)
			b.done()
			s.wait().wantStatus(0).wantMessages()
			want(t, "the log's account", fmt.Sprint(statesOf(b.job().Nodes[0], "gpu")), "["+reason+"]")
		})
	}
}

func TestAJobWithGPUsIsToldOfAProbeThatCannotReadThem(t *testing.T) {
	b := newBench(t).withGPUs(nvml.V100(0))
	s := b.start(`CUDA_VISIBLE_DEVICES=0 ` + os.Getenv(binVariable) + `/jobmon run --quiet -- ` + untilDone)
	b.awaitFile("*.log", `"name":"gpu"`)
	b.done()
	s.wait().wantStatus(0).wantMessages("GPUs are not measured: jobmon-probe has no GPU support")
}

func TestNoProbeStartsWithoutTheLibrary(t *testing.T) {
	b := newBench(t)
	if strings.Contains(rig.Text("/etc/ld.so.cache"), "libnvidia-ml") {
		t.Skip("this machine has NVIDIA's library")
	}
	b.write(map[string]string{"own/jobmon-probe": "#!/bin/sh\necho started >$HOME/started"})
	b.run(`cp $(type -p jobmon) own/; own/jobmon run --quiet -- true; cat started`).wantStdout("")
	wantState(t, b.job().Nodes[0], "gpu", "unavailable this node has no NVIDIA library")
	b.run(`jobmon-probe --version | cut -d' ' -f3-`).wantStdout("(no GPU support: built without cgo)\n")
}

func TestCheckShowsTheGPUs(t *testing.T) {
	b := newBench(t).withGPUs(nvml.H100(0), nvml.H100(1), nvml.V100(2))
	b.run(`CUDA_VISIBLE_DEVICES=0,1 jobmon check | grep ' gpu  '`).
		wantStdout("ok       gpu           scope job, 2 GPUs: NVIDIA H100 80GB HBM3; left out: retired_pages (not supported)\n")
	b.run(`CUDA_VISIBLE_DEVICES=1 jobmon check | tr -s ' '`).
		wantSaid("GPU 1 "+nvml.UUID(1), "power_watts 70 W nvmlDeviceGetPowerUsage = 70000", "util_pct 0 % nvmlDeviceGetUtilizationRates = {Gpu:0 Memory:0}")
	b.run(`CUDA_VISIBLE_DEVICES=7 jobmon check | grep ' gpu  '`).
		wantStdout("warning  gpu           CUDA_VISIBLE_DEVICES names none of the 3 that the driver shows\n")
	// Each name that --disable takes has a line, which says that it was taken.
	b.env = append(b.env, "URL="+serveMetrics(t, "up 1\n").URL)
	b.run(`names=$(jobmon check --disable none 2>&1 | sed 's/.*one of //; s/;.*//; s/,//g')
		[[ $names == *lustre*scrape* ]] || echo "these are not the names: $names"
		for name in $names; do
			SLURM_JOB_ID=1 jobmon check --scrape $URL --dcgm-exporter $URL --disable "scheduler,scrape,gpu,$name" | grep -q "fix: take $name out of" || echo $name
		done`).wantStdout("")
}
