// Counters records the running Slurm job's CPU counter on each node of the test cluster,
// as lines of "NODE UNIX-SECONDS CPU-SECONDS". It shares no code with jobmon.
//
//	counters FILE
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func main() {
	out, err := os.Create(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	dirs := map[string]string{}
	for range time.Tick(25 * time.Millisecond) {
		for _, node := range []string{"n1", "n2"} {
			seconds, ok := usage(dirs[node])
			if !ok { // the cgroup comes and goes
				dirs[node] = jobCgroup(node)
			} else if _, err := fmt.Fprintf(out, "%s %.4f %.6f\n", node, float64(time.Now().UnixMicro())/1e6, seconds); err != nil {
				log.Fatal(err)
			}
		}
	}
}

// jobCgroup finds the job by its steps, since Slurm 26.05 does not name it by its id.
func jobCgroup(node string) string {
	pattern := "/sys/fs/cgroup/system.slice/" + node + "_slurmstepd.scope/*/step_*"
	if os.Getenv("SLURM_VM_CGROUP") != "v2" {
		pattern = "/sys/fs/cgroup/cpuacct/slurm_" + node + "/uid_4242/*/step_*"
	}
	if steps, _ := filepath.Glob(pattern); steps != nil {
		return filepath.Dir(steps[0])
	}
	return ""
}

func usage(dir string) (seconds float64, ok bool) {
	file, perSecond := "/cpu.stat", 1e6
	if os.Getenv("SLURM_VM_CGROUP") != "v2" {
		file, perSecond = "/cpuacct.usage", 1e9
	}
	text, _ := os.ReadFile(dir + file) // then there is no number
	first, _, _ := strings.Cut(strings.TrimPrefix(string(text), "usage_usec "), "\n")
	n, err := strconv.ParseFloat(first, 64)
	return n / perSecond, err == nil
}
