package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// JobEnv sets the variables that salloc would have set, from scontrol's answer.
func (Scheduler) JobEnv(id string, uid int, env scheduler.Env) (scheduler.Env, error) {
	if !regexp.MustCompile(`^\d+([_+]\d+)?$`).MatchString(id) {
		return nil, fmt.Errorf("%q %w under Slurm, such as 1234 or 1234_5; squeue --me lists yours", id, scheduler.ErrNotAnID)
	}
	// The caller may be in another job, whose variables must not steer srun.
	env = slices.DeleteFunc(env.Without("SLURMD_", "CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=", "HIP_VISIBLE_DEVICES=", "OMPI_", "PMI"),
		func(entry string) bool {
			return strings.HasPrefix(entry, "SLURM_") && !strings.HasPrefix(entry, "SLURM_CONF")
		})
	text, err := showJob(id, env, scheduler.AskTimeout, "--details")
	if err != nil {
		return nil, fmt.Errorf("%w; squeue --me lists your jobs", err)
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(text, "JobId="), " ")
	field := scontrolRecord(text, first)
	if field["ArrayJobId"] == id && strings.Contains(text, "\nJobId=") {
		return nil, fmt.Errorf("job %s is an array; name one task, as in %[1]s_0", id)
	}
	if scontrolRecord(text, id) != nil { // else it is a task's or a component's name, and there is one record
		first, field = id, scontrolRecord(text, id)
	}
	if err := checkAttachable(field, uid); err != nil {
		return nil, fmt.Errorf("job %s %w", id, err)
	}
	record := jobRecord(text, first)
	env = append(env.Without("PWD="), "SLURM_JOB_ID="+first, "SLURM_JOB_NODELIST="+field["NodeList"], "SLURM_JOB_CPUS_PER_NODE="+cpusPerNode(record),
		"SLURM_RESTART_COUNT="+field["Restarts"], "SLURM_CLUSTER_NAME="+clusterName(env), "SLURM_SUBMIT_DIR="+workDir(record))
	if gresIn(field["TresPerJob"]+","+field["TresPerTask"], "gpu") > 0 { // see askGPUGroups
		env = append(env, "SLURM_GPUS="+strconv.Itoa(opt.Value(requestedGRES(field, "gpu"))))
	}
	return env, nil
}

func checkAttachable(field map[string]string, uid int) error {
	owner, number, _ := strings.Cut(strings.TrimSuffix(field["UserId"], ")"), "(")
	switch state := strings.ToLower(field["JobState"]); {
	case field == nil:
		return errors.New("is not in scontrol's answer")
	case number != strconv.Itoa(uid):
		return fmt.Errorf("belongs to %s; attach as that user, so that the files are theirs", owner)
	case slices.Contains([]string{"pending", "configuring", "suspended"}, state):
		return fmt.Errorf("is %s; attach once it is running", state)
	case state != "running":
		return fmt.Errorf("is not running (%s); sacct has what Slurm recorded of it", state)
	}
	return nil
}

// cpusPerNode reads lines such as "Nodes=n[1-2] CPU_IDs=0-3,8", and returns "5(x2)".
func cpusPerNode(record string) string {
	var counts []string
	for _, line := range regexp.MustCompile(`(?m)^ *Nodes=(\S+) CPU_IDs=(\S+)`).FindAllStringSubmatch(record, -1) {
		nodes, nodesErr := expandHosts(line[1])
		cpus, cpusErr := expandHosts("cpu[" + line[2] + "]")
		if cmp.Or(nodesErr, cpusErr) != nil {
			return ""
		}
		counts = append(counts, fmt.Sprintf("%d(x%d)", len(cpus), len(nodes)))
	}
	return strings.Join(counts, ",")
}

// workDir takes the rest of the line, since a path may hold spaces.
func workDir(record string) string {
	_, rest, _ := strings.Cut(record, "\n   WorkDir=")
	dir, _, _ := strings.Cut(rest, "\n")
	return dir
}

// clusterName returns "" if Slurm does not say. It only tells apart jobs with one id.
func clusterName(env scheduler.Env) string {
	text, _ := env.OutputFrom(binDirs(env), scheduler.AskTimeout, "scontrol", "show", "config")
	if found := regexp.MustCompile(`(?m)^ClusterName *= (\S+)`).FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}
