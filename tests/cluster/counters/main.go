// Counters records a Slurm job's CPU counter on each node of the test cluster,
// as lines of "NODE UNIX-SECONDS CPU-SECONDS". It shares no code with jobmon.
//
//	counters JOBID FILE
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"
)

func main() {
	out, err := os.Create(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for range time.Tick(25 * time.Millisecond) {
		for _, node := range []string{"n1", "n2"} {
			if seconds, ok := usage(node, os.Args[1]); ok {
				if _, err := fmt.Fprintf(out, "%s %.4f %.6f\n", node, float64(time.Now().UnixMicro())/1e6, seconds); err != nil {
					log.Fatal(err)
				}
			}
		}
	}
}

func usage(node, job string) (seconds float64, ok bool) {
	path, perSecond := "/sys/fs/cgroup/system.slice/"+node+"_slurmstepd.scope/job_"+job+"/cpu.stat", 1e6
	if os.Getenv("SLURM_VM_CGROUP") != "v2" {
		path, perSecond = "/sys/fs/cgroup/cpuacct/slurm_"+node+"/uid_4242/job_"+job+"/cpuacct.usage", 1e9
	}
	text, _ := os.ReadFile(path) // the cgroup comes and goes
	first, _, _ := strings.Cut(strings.TrimPrefix(string(text), "usage_usec "), "\n")
	n, err := strconv.ParseFloat(first, 64)
	return n / perSecond, err == nil
}
