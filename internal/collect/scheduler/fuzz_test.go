package scheduler

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func seedFrom(f *testing.F, pattern string) {
	names, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(names) == 0 {
		f.Fatal("no file is", pattern)
	}
	for _, name := range names {
		text, _ := os.ReadFile(name)
		f.Add(string(text))
	}
}

// wantSound fails for a job that could not be logged.
func wantSound(t *testing.T, j *Job) {
	if _, err := json.Marshal(j); err != nil || len(j.Nodes) > schema.MaxNodes {
		t.Errorf("%d nodes, %v", len(j.Nodes), err)
	}
	for _, n := range []*int{j.Booking.NCPUs, j.Booking.NGPUs, j.Lineage.ArrayIndex, j.NodeIndex} {
		if n != nil && *n < 0 {
			t.Errorf("a count is negative in %+v", j)
		}
	}
}

func FuzzHostList(f *testing.F) {
	f.Add("gpu[08-10,14],rack[1-2]n[1-4]", "72(x2),36(x10)")
	f.Add("a,,[1", "(x-1)")
	f.Fuzz(func(t *testing.T, list, counts string) {
		hosts, err := expandHosts(list)
		if err != nil {
			return
		}
		if got := expandCounts(counts, len(hosts)); len(got) != len(hosts) || len(hosts) > schema.MaxNodes {
			t.Errorf("%d counts for %d hosts", len(got), len(hosts))
		}
		for _, host := range hosts {
			if host == "" || len(host) > 255 || strings.ContainsAny(host, "[,") {
				t.Errorf("%q is no host", host)
			}
		}
	})
}

func FuzzScontrol(f *testing.F) {
	seedFrom(f, "scontrol*.txt")
	f.Fuzz(func(t *testing.T, text string) {
		_, id, _ := strings.Cut(text, "JobId=")
		id, _, _ = strings.Cut(id, " ")
		if j := (Job{ID: id}); j.readScontrol(text) == nil {
			wantSound(t, &j)
		}
	})
}

func FuzzQstat(f *testing.F) {
	seedFrom(f, "qstat*.txt")
	f.Fuzz(func(t *testing.T, text string) {
		if j := new(Job); j.readQstat(text) == nil {
			wantSound(t, j)
		}
		if _, kept := qstatRecord(text)["Variable_List"]; kept {
			t.Error("the job's variables are kept")
		}
	})
}

func FuzzExecHost(f *testing.F) {
	f.Add("n1/0*2+n1/1*2+n2.example:15002/0*4")
	f.Fuzz(func(t *testing.T, text string) {
		if j := new(Job); j.ReadExecHost(text) == nil {
			wantSound(t, j)
		}
	})
}

func FuzzSlurmEnvironment(f *testing.F) {
	f.Add("n[1-2]", "4(x2)", "1000", "0:9")
	f.Fuzz(func(t *testing.T, nodes, cpus, number, exit string) {
		env := Env{"SLURM_JOB_ID=1", "SLURM_JOB_NODELIST=" + nodes, "SLURM_STEP_NODELIST=" + nodes, "SLURM_JOB_CPUS_PER_NODE=" + cpus, "SLURM_JOB_EXIT_CODE2=" + exit}
		for _, name := range strings.Fields("MEM_PER_CPU NODEID STEP_ID JOB_START_TIME ARRAY_TASK_ID JOB_EXIT_CODE") {
			env = append(env, "SLURM_"+name+"="+number)
		}
		j, _ := Detect(env, "n1")
		wantSound(t, &j)
		if SlurmExit(env).ExitReason == "" {
			t.Error("the exit has no reason")
		}
	})
}
