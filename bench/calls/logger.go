package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// region counts what a run reads after a day's log. The first is not counted: a made-up log has no saved state.
func (b *bench) region() error {
	host, _ := os.Hostname()
	job := synth.Job{JobID: "1", UserID: "ada", Start: time.Now().Add(-25 * time.Hour), Duration: 24 * time.Hour, Interval: 5 * time.Second, Walltime: 48 * time.Hour}
	job.Hostname = func(int) string { return host }
	if _, err := job.Write(b.dir); err != nil {
		return err
	}
	var read [2]int
	for i := range read {
		t := b.trace("read,pread64", "env", "USER=ada", "jobmon", "run", "--strict", "--quiet", "--job-id", "1", "--dir", b.dir, "--", "true")
		if out, err := t.CombinedOutput(); err != nil {
			return fmt.Errorf("jobmon run: %w: %s", err, out)
		}
		_, read[i] = t.count("psutil_1")
	}
	if read[0] < 1<<20 {
		return fmt.Errorf("the first region read %d bytes, and so did not go on with the log", read[0])
	}
	b.report(fmt.Sprintf("bytes that a region reads, after a log of %d MiB", read[0]>>20), read[1], 1<<20)
	return nil
}

// logger counts a close too, which Lustre sends to its metadata server. The job has two nodes under
// the PBS stand-in, which costs more than Slurm does: its loggers also watch a file.
func (b *bench) logger() error {
	const settling, measured, nodes = 130 * time.Second, 5 * time.Minute, 2
	standIns := filepath.Join(rig.Top(), "tests/commands/testdata/pbs")
	t := b.trace(metadataCalls+",close", "sh", "-c", `printf 'n1\nn2\n' >"$PBS_NODEFILE"; : >"$PBS_BED/demux"; exec on-host n1 jobmon run --strict --dir "$PWD" -- sleep 450`)
	t.Env = []string{
		t.Env[0] + ":" + standIns + ":" + standIns + "/tmrsh", "HOME=" + b.bin, "JOBMON_DISABLE=scheduler", "PBS_O_WORKDIR=" + b.dir,
		"PBS_BED=" + b.bin, "PBS_JOBID=1.head", "PBS_NODEFILE=" + b.bin + "/nodes", "PBS_TASKNUM=1",
	}
	if err := t.Start(); err != nil {
		return err
	}
	time.Sleep(settling)
	early, _ := t.count("")
	time.Sleep(measured)
	all, _ := t.count("")
	if err := t.Wait(); err != nil {
		return err
	}
	if logs, _ := filepath.Glob(filepath.Join(b.dir, "*.log")); len(logs) != nodes {
		return fmt.Errorf("the job has %d logs", len(logs))
	}
	b.report("calls of a logger in an hour", (all-early)*int(time.Hour/measured)/nodes, 500)
	whole, _ := t.count("")
	fmt.Printf("%-58s %10d\n", "and to start and to end, for each node", (whole-(all-early)*450/int(measured.Seconds()))/nodes)
	return nil
}
