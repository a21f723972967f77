package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
)

// against runs this build's loggers and another's at the same time, since CPU times differ by a third from one minute to the next.
func (b *bench) against() error {
	if b.other == "" {
		fmt.Println("  not run: it needs -against DIR")
		return nil
	}
	help, err := exec.Command(b.other, "run", "--help").Output()
	if err != nil {
		return err
	}
	theirs := *b
	theirs.jobmon = b.other
	var pairs [][2]*job
	workloads := loggerWorkloads(b.restless)
	for _, c := range workloads {
		own, err := b.launch(c.workload)
		if err != nil {
			return err
		}
		defer own.abandon()
		c.noProfile = strings.Contains(string(help), "profile,") // 0.1.0 has none to disable
		other, err := theirs.launch(c.workload)
		if err != nil {
			return err
		}
		defer other.abandon()
		pairs = append(pairs, [2]*job{own, other})
	}
	time.Sleep(warmUp)
	costs := make([][2]cost, len(pairs))
	errs := make([]error, 2*len(pairs))
	var measuring, measured sync.WaitGroup
	measured.Add(len(errs))
	for i := range errs {
		measuring.Go(func() {
			j, c := pairs[i/2][i%2], &costs[i/2][i%2]
			from := procfs.CPUClock(j.logger)
			time.Sleep(b.window)
			c.ours = procfs.CPUClock(j.logger) - from
			measured.Done()
			measured.Wait()
			c.peakMiB, errs[i] = j.endAtPeak()
		})
	}
	measuring.Wait()
	for i, c := range costs {
		fmt.Printf("  %v\n    CPU       %.3f ms/s, and the other %.3f\n    peak RSS  %.2f MiB, and the other %.2f\n",
			workloads[i].workload, b.perSecond(c[0].ours), b.perSecond(c[1].ours), c[0].peakMiB, c[1].peakMiB)
	}
	return errors.Join(errs...)
}
