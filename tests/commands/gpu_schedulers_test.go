package commands

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/nvml"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestInADeviceCgroup(t *testing.T) {
	// The driver shows only the job's two, and numbers them from 0.
	b := inSlurmJob(t, "n1").withGPUs(nvml.V100(2), nvml.V100(3))
	s := b.start(`SLURM_JOB_GPUS=2,3 CUDA_VISIBLE_DEVICES=0,1 jobmon run --quiet -- ` + untilDone)
	b.awaitReading("*.log")
	b.done()
	s.wait().wantStatus(0)
	job := b.job()
	want(t, "cards, indices and booking", fmt.Sprintln(cardsOf(job.Nodes[0]), job.Nodes[0].Saved.GPUIndices, *job.Merged.SUInputs.NGPUs), "23 [0 1] 2\n")
}

func TestEachRankBringsItsOwnGPU(t *testing.T) {
	b := inSlurmJob(t, "n1").withGPUs(fourCards()...)
	s := b.start(`for gpu in 1 3; do CUDA_VISIBLE_DEVICES=$gpu jobmon run --quiet -- ` + untilDone + ` & done; wait`)
	b.awaitFile("*.log", `"gpu_indices":[1,3]`)
	want(t, "probes", len(probesOf(b.ours())), 1)
	b.done()
	s.wait().wantMessages()
}

func TestARankThatIsShutInWithItsGPUSaysSo(t *testing.T) {
	b := inSlurmJob(t, "n1").withGPUs(nvml.V100(2))
	b.env = append(b.env, "SLURM_STEP_ID=0", "SLURM_PROCID=0", "CUDA_VISIBLE_DEVICES=0")
	s := b.start(`SLURM_JOB_GPUS=2,3 jobmon run --quiet -- ` + untilDone + `; SLURM_JOB_GPUS=2 jobmon run --quiet --dir all -- true`)
	b.awaitReading("*.log")
	b.done()
	s.wait().wantStatus(0).wantMessages("measured only 1 of the job's 2 GPUs")
}

func TestSlurmsPrologue(t *testing.T) {
	for variables, cards := range map[string]string{"CUDA_VISIBLE_DEVICES=1,2 SLURM_JOB_GPUS=1,2": "12", "SLURM_JOB_GPUS=3": "3", "": ""} {
		t.Run(variables, func(t *testing.T) {
			b := inSlurmJob(t, "n1").withGPUs(fourCards()...)
			name, _, uid := owner(t)
			b.run(variables + ` SLURM_JOB_UID=` + uid + ` SLURM_JOB_USER=` + name + ` jobmon prolog --dir $PWD`).wantStatus(0).wantMessages()
			b.awaitFile("*.log", `"name":"gpu"`)
			if cards != "" {
				b.awaitReading("*.log")
				wantUntraceable(b, uid)
			}
			b.run(`jobmon epilog`).wantStatus(0).wantMessages()
			node := b.job().Nodes[0]
			if want(t, "cards", cardsOf(node), cards); cards == "" {
				wantState(t, node, "gpu", "unavailable Slurm gave the job no GPU on this node")
			}
		})
	}
}

func TestAPrologFollowsTheOrderOfGresConf(t *testing.T) {
	b := inSlurmJob(t, "n1").withGPUs(nvml.V100(0, "minor=1"), nvml.V100(1, "minor=0"))
	b.write(map[string]string{"etc/gres.conf": "NodeName=n1 Name=gpu File=/dev/nvidia[0-1]", "etc/cgroup.conf": "ConstrainDevices=yes"})
	name, _, uid := owner(t)
	b.run(`SLURM_CONF=$PWD/etc/slurm.conf CUDA_VISIBLE_DEVICES=0 SLURM_JOB_GPUS=0 SLURM_JOB_UID=` + uid + ` SLURM_JOB_USER=` + name +
		` jobmon prolog --dir $PWD`).wantStatus(0).wantMessages()
	b.awaitReading("*.log")
	b.run(`jobmon epilog`).wantStatus(0).wantMessages()
	want(t, "the card of /dev/nvidia0", cardsOf(b.job().Nodes[0]), "1")
}

// wantUntraceable checks that a site's probe is the user's, with one capability
// that the user's own processes lack, and no other.
func wantUntraceable(b *bench, uid string) {
	if os.Geteuid() != 0 {
		return
	}
	_, text, _ := strings.Cut(rig.Text("/proc/self/status"), "CapPrm:\t")
	const wakeAlarm = 1 << 35
	ours, _ := strconv.ParseUint(text[:16], 16, 64)
	token := fmt.Sprintf("%016x", ours&wakeAlarm)
	loggers := b.ours()
	b.run(fmt.Sprintf(`awk '/^(Uid|CapPrm)/ { print $2, $NF }' /proc/%d/status`, probesOf(loggers)[0])).
		wantStdout(uid + " " + uid + "\n" + token + " " + token + "\n")
	b.run(fmt.Sprintf(`awk '/^Cap(Prm|Eff)/ && $2 != "%s" { print $2 }' /proc/%d/task/*/status | sort -u | grep -v '^0*$'`, token, loggers[0])).wantStdout("")
}

// PBS tells a prologue nothing of GPUs, and the job itself their UUIDs.
func TestPBSsPrologue(t *testing.T) {
	b := newBench(t).withGPUs(fourCards()...)
	id := b.jobID() + ".head"
	b.run(`jobmon prolog --disable cgroup,scheduler --dir $PWD ` + id + ` $(id -un) $(id -gn)`).wantStatus(0).wantMessages()
	s := b.start(`exec env PBS_JOBID=` + id + ` CUDA_VISIBLE_DEVICES=` + nvml.UUID(2) + ` ` + untilDone)
	b.awaitReading("*.log")
	b.done()
	s.wait()
	b.run(`jobmon epilog ` + id).wantStatus(0).wantMessages()
	node := b.job().Nodes[0]
	want(t, "cards", cardsOf(node), "2")
	wantState(t, node, "gpu", "ok job")
}

func TestAShardIsNotACard(t *testing.T) {
	b := inSlurmJob(t, "n1").withGPUs(fourCards()...)
	s := b.start(`SLURM_SHARDS_ON_NODE=2 SLURM_JOB_GPUS=1 CUDA_VISIBLE_DEVICES=1 jobmon run --quiet -- ` + untilDone)
	b.awaitReading("*.log")
	b.done()
	s.wait().wantStatus(0).wantMessages()
	job := b.job()
	booking := job.Merged.Attempts[0].Booking
	want(t, "card, scope and booking", fmt.Sprintln(cardsOf(job.Nodes[0]), job.Nodes[0].Saved.GPUIsNodeScoped, *booking.NGPUs, booking.GPUShards), "1 true 0 2\n")
	b.run("jobsum").wantSaid("shared GPU")
}

func TestTheBatchStepIsNoStep(t *testing.T) {
	b := inSlurmJob(t, "n1").withGPUs(fourCards()...)
	s := b.start(`SLURM_STEP_ID=-5 SLURM_JOB_GPUS=1,3 CUDA_VISIBLE_DEVICES=1 jobmon run --quiet -- ` + untilDone)
	b.awaitReading("*.log")
	b.done()
	s.wait().wantStatus(0).wantMessages()
	want(t, "cards", cardsOf(b.job().Nodes[0]), "13")
}
