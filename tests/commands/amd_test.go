package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jobmon/jobmon/tests/amd"
	"github.com/jobmon/jobmon/tests/rig"
)

// withAMD gives jobmon a sysroot with this machine's /proc, and with cards in its /sys.
func (b *bench) withAMD(cards ...amd.Card) *bench {
	b.Helper()
	b.showAMD(cards...)
	rig.Must(b.T, os.Symlink("/proc", filepath.Join(b.dir, "root/proc")))
	b.env = append(b.env, "JOBMON_SYSROOT="+filepath.Join(b.dir, "root"), "JOBMON_INTERVAL=0.1", "JOBMON_GPU_INTERVAL=0.1")
	return b
}

func (b *bench) showAMD(cards ...amd.Card) {
	b.Helper()
	rig.Must(b.T, amd.Show(filepath.Join(b.dir, "root"), cards...))
}

func TestAJobOnAMDCards(t *testing.T) {
	cards := append(amd.MI250X(), amd.MI250X()...)
	b := inSlurmJob(t, "n1").withAMD(cards...)
	s := b.start(`SLURM_JOB_GPUS=0,1 ROCR_VISIBLE_DEVICES=0,1 jobmon run --quiet -- ` + untilDone)
	b.awaitFile("*.log", `"job_gpu_health"`)
	want(t, "probes", len(probesOf(b.ours())), 0)
	cards[0].Joules, cards[2].Joules, cards[1].Uncorrected = cards[0].Joules+36_000, cards[2].Joules+999, 1
	b.showAMD(cards...)
	b.awaitFile("*.log", `"ecc_uncorrected":1`)
	b.awaitFile("*.log", `"gpu_energy_joules":36000`)
	b.done()
	s.wait().wantStatus(0)
	job := b.job()
	m := job.Whole(t, "completed")
	wantState(t, job.Nodes[0], "gpu", "ok job")
	want(t, "the module's energy and power, once", fmt.Sprintln(len(m.GPUs), *m.GPUEnergyJoules, job.Nodes[0].Saved.GPUPowerPeak), "2 36000 [480 0]\n")
	b.run(`jobsum show`).wantSaid("2 x AMD Instinct MI250X die", "uncorrected ECC error")
}

func TestACrayNodesEnergyCountsItsGPUsOnce(t *testing.T) {
	card := amd.MI300X()
	b := newBench(t).withAMD(card)
	use := func(nodeWh, gpuWh uint64) {
		b.write(map[string]string{
			"root/sys/cray/pm_counters/energy":        fmt.Sprintf("%d J 1 us\n", 5000+3600*nodeWh),
			"root/sys/cray/pm_counters/accel0_energy": fmt.Sprintf("%d J 1 us\n", 700+3600*gpuWh),
		})
		card.Joules += 3600 * gpuWh
		b.showAMD(card)
	}
	use(0, 0)
	s := b.start(`ROCR_VISIBLE_DEVICES=0 jobmon run --quiet --total-cpus 9999 -- ` + untilDone)
	b.awaitReading("*.log")
	use(1000, 600)
	b.awaitFile("*.log", `"gpu_energy_joules":2160000,"node_energy_joules":3600000,"node_accel_energy_joules":2160000`)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	m := b.job().Merged
	want(t, "energy", fmt.Sprint(*m.EnergyKWh, " ", m.EnergyMethod, m.CO2eKg), "1 whole-nodes<nil>")
}

func TestEnergyFromPowerWhereAnAMDCardHasNoCounter(t *testing.T) {
	card := amd.MI300X()
	card.Revision = 10
	b := newBench(t).withAMD(card)
	s := b.start(`jobmon run --quiet -- ` + untilDone)
	b.awaitFile("*.log", `"energy_source":"power"`)
	b.done()
	s.wait().wantStatus(0).wantMessages()
	job := b.job()
	rig.Between(t, "energy", *job.Merged.GPUEnergyJoules, 640*0.02, 640*(job.Merged.DurationSec+0.1))
	wantState(t, job.Nodes[0], "gpu", "ok node ROCR_VISIBLE_DEVICES is not set")
}

func TestAnAMDCardThatHangsHoldsUpNoTick(t *testing.T) {
	b := newBench(t).withAMD(amd.MI300X())
	table := filepath.Join(b.dir, "root", amd.Dir(0), "gpu_metrics")
	rig.Must(t, syscall.Mkfifo(table+".pipe", 0o644))
	s := b.start(`jobmon run --quiet -- ` + untilDone + `; exit $(($? + 3))`)
	b.awaitReading("*.log")
	rig.Must(t, os.Rename(table+".pipe", table))
	rig.Eventually(t, "samples that are newer than the last reading", func() bool {
		samples := b.job().Nodes[0].Samples
		last := samples[len(samples)-1]
		return last.T-last.GPUs[0].T > 0.5
	})
	b.done()
	s.wait().wantStatus(3).wantMessages("some GPU readings are missing")
	b.job().Whole(t, "completed")
}

func TestCheckGivesRawReadingsBesideOurs(t *testing.T) {
	b := newBench(t).withAMD(amd.MI300X())
	b.write(map[string]string{
		"root/sys/cray/pm_counters/energy":                              "41230 J 1700000000123456 us\n",
		"root/sys/class/cxi/cxi0/device/telemetry/hni_sts_rx_ok_octets": "77@1700000000.5\n",
		"root/sys/class/cxi/cxi0/device/telemetry/hni_sts_tx_ok_octets": "88@1700000000.5\n",
		"root/sys/class/gni/ghal0/dev":                                  "",
	})
	b.run(`jobmon check | tr -s ' '`).wantSaid(
		"1 GPU: AMD Instinct MI300X", "GPU 0 0000:c1:00.0 "+amd.UUID(0),
		"temp_c 71 C gpu_metrics 1.7 temperature_hotspot = 71; hwmon/temp2_input = 71000",
		"mem_used_bytes 153600 MiB mem_info_vram_used = 161061273600",
		"energy_joules 9000000 J gpu_metrics 1.7 energy_accumulator = 589824000000",
		"ok energy scope node, from /sys/cray/pm_counters", "node_energy_joules 41230 J energy = 41230 J 1700000000123456 us",
		"ib_recv_bytes_total 77 B cxi0 telemetry/hni_sts_rx_ok_octets = 77@1700000000.5",
		"warning other-fabric jobmon cannot measure the node's traffic over Cray Aries")
}
