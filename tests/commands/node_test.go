package commands

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestNodeProgramsAndSpaceOnThisKernel(t *testing.T) {
	b := newBench(t)
	b.run(`mkdir work tmp jobfs; cd work
		for name in first second; do cp /bin/bash $name; done
		mkfifo done
		# Each spins for a fifth of a second of its own time, and stays to be seen.
		spin='while read -ra stat </proc/$$/stat; (( stat[13] + stat[14] < 20 )); do :; done; echo >done; read -t 60 <>/dev/fd/9'
		mkfifo never; exec 9<>never
		TMPDIR=$HOME/tmp PBS_JOBFS=$HOME/jobfs jobmon start --dir ..
		./first -c "$spin" a-secret & first=$!; read <done; sleep 0.2
		jobmon mark next
		until grep -q job_mark ../*.log; do sleep 0.05; done
		./second -c "$spin" & second=$!; read <done
		jobmon stop; kill $first $second`).wantStatus(0)
	node := b.job().Nodes[0]

	log := b.text(node.Log)
	before, _, _ := strings.Cut(log, `{"event":"job_mark"`)
	windowsBefore, cpu := strings.Count(before, schema.EventPrograms), map[string]float64{}
	for i, window := range rig.Events[schema.Programs](t, node, schema.EventPrograms) {
		for _, p := range window.Programs {
			cpu[fmt.Sprint(p.Name, " after the mark: ", i >= windowsBefore)] += p.CPUSec
			want(t, p.Name+" is ours", p.Name == "jobmon", false)
		}
	}
	rig.Between(t, "first, before the mark", cpu["first after the mark: false"], 0.19, 0.3)
	rig.Between(t, "first, after it", cpu["first after the mark: true"], 0, 0.02)
	rig.Between(t, "second", cpu["second after the mark: true"], 0.19, 0.3)
	want(t, "an argument in the log", strings.Contains(log, "a-secret"), false)

	disks := rig.Events[schema.Disk](t, node, schema.EventDisk)
	filesystem := disks[len(disks)-1].Filesystems[0]
	want(t, "the file system", fmt.Sprint(filesystem.Path, filesystem.Uses), b.dir+"/work[workdir tmpdir jobfs output]")
	want(t, "the node's CPU time", slices.ContainsFunc(node.Samples, func(s schema.Sample) bool {
		return s.NodeCPUUserPct != nil && *s.NodeCPUUserPct+*s.NodeCPUSystemPct > 0 && *s.NodeMemUsedBytes > 0 && s.NodeLoad1 != nil
	}), true)
}

const (
	raplDir = "root/sys/class/powercap/intel-rapl:0/"
	portDir = "root/sys/class/infiniband/mlx5_0/ports/1/"
)

func (b *bench) layHardware() {
	b.write(map[string]string{
		raplDir + "name": "package-0\n", raplDir + "energy_uj": "9000000\n", raplDir + "max_energy_range_uj": "10000000\n",
		portDir + "state": "4: ACTIVE\n", portDir + "counters/port_rcv_data": "100\n", portDir + "counters/port_xmit_data": "100\n",
		portDir + "counters/symbol_error": "3\n",
	})
	rig.Must(b.T, os.Symlink("/proc", b.dir+"/root/proc"))
}

func TestNodeTotalsAreExactInAJobShorterThanATick(t *testing.T) {
	b := newBench(t)
	b.layHardware()
	b.run(`jobmon run --sysroot root --interval 1h -- bash -c '
		echo 2000000 >` + raplDir + `energy_uj; cd ` + portDir + `counters; echo 350 >port_rcv_data; echo 5 >symbol_error'`).wantStatus(0)
	node := b.job().Nodes[0]
	last := node.Samples[len(node.Samples)-1]
	want(t, "joules, bytes and errors", fmt.Sprint(*last.CPUEnergyJoules, *last.IBRecvBytesTotal, *last.IBErrorsTotal), "3 1000 2")
	fabrics := rig.Events[schema.Fabric](t, node, schema.EventFabric)
	want(t, "the port's errors", fmt.Sprint(fabrics[len(fabrics)-1].Ports[0].Errors), "map[symbol_error:2]")
}

func TestNodeCountersThatOnlyRootCanRead(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("a prologue runs as root")
	}
	b := newBench(t)
	b.layHardware()
	rig.Must(t, os.Chmod(b.dir+"/"+raplDir+"energy_uj", 0o400))
	b.env = append(b.env, "SLURM_JOB_ID="+b.jobID(), "SLURM_JOB_UID=65534", "SLURM_JOB_GID=65534", "SLURM_JOB_USER=nobody",
		"SLURM_JOB_WORK_DIR="+b.dir, "TMPDIR=/", "JOBMON_SYSROOT="+b.dir+"/root", "JOBMON_DISABLE=cgroup,scheduler")
	b.run(`SLURM_SCRIPT_CONTEXT=prolog_slurmd jobmon prolog
		until grep -qs job_log *.log; do sleep 0.05; done
		echo 9500000 >` + raplDir + `energy_uj
		SLURM_SCRIPT_CONTEXT=epilog_slurmd jobmon epilog`).wantStatus(0)
	b.wantNothingLeft()
	node := b.job().Nodes[0]
	want(t, "joules", *node.Samples[len(node.Samples)-1].CPUEnergyJoules, 0.5)
	want(t, "what is watched", fmt.Sprint(rig.Events[schema.Disk](t, node, schema.EventDisk)[0].Filesystems[0].Uses), "[workdir output]")
}
