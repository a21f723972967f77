package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/fastjson"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

const enduranceSamples = 1_000_000

// runEndurance runs asLogger in a child process, and returns its output.
func (b *bench) runEndurance() ([]byte, error) {
	group := filepath.Join(b.scratch, "cgroup")
	if err := linkCgroup(group); err != nil {
		return nil, err
	}
	cmd := exec.Command(b.self, "as-logger", group)
	cmd.Env, cmd.Stderr = append(plainEnv(), "GOMAXPROCS=1", "GOGC=25"), os.Stderr
	return cmd.Output()
}

func (b *bench) endurance() error {
	const maxGrowthMiB = 0.5
	out, err := b.enduranceOutput()
	if err != nil {
		return err
	}
	var peaks []float64
	for word := range strings.FieldsSeq(string(out)) {
		peak, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return err
		}
		peaks = append(peaks, peak)
	}
	growth := slices.Max(peaks) - peaks[0]
	fmt.Printf("  peak RSS after each tenth, in MiB: %.2f\n  it grew by %.2f MiB after the first %s\n",
		peaks, growth, b.verdict(growth <= maxGrowthMiB, fmt.Sprint("at most ", maxGrowthMiB)))
	return nil
}

// asLogger does a logger's work with a simulated clock, because a million samples would take twelve
// days. It prints its peak RSS ten times.
func asLogger(args []string) error {
	if err := os.WriteFile(filepath.Join(args[0], "cgroup.procs"), fmt.Appendln(nil, os.Getppid()), 0o600); err != nil {
		return err
	}
	source, now := sampler.New(sampler.Config{CgroupDir: args[0]}, time.Now)
	defer source.Close()
	source.Watch([]sampler.Directory{{Use: "output", Path: args[0]}})
	var fold summary.Fold
	fold.Add(&schema.Start{Event: schema.EventStart, T: sampler.UnixSeconds(now), AllowedCPUs: source.AllowedCPUs()})
	log := ndjson.NewWriter(os.DevNull)
	plan := fastjson.NewPlan[schema.Sample]()
	for i := 1; i <= enduranceSamples; i++ {
		now = now.Add(time.Second)
		sample := source.Sample(now, false)
		for _, record := range append([]any{sample}, source.Events(sampler.Tick)...) {
			fold.Add(record)
			if record == sample {
				record = plan.Of(sample)
			}
			if err := errors.Join(log.Append(record), log.Flush()); err != nil {
				return err
			}
		}
		if i%30 == 0 {
			fold.Summary()
		}
		if i%(enduranceSamples/10) == 0 {
			fmt.Println(statusMiB(os.Getpid(), "VmHWM:"))
		}
	}
	if s, _ := fold.Summary(); s.Samples != enduranceSamples {
		return fmt.Errorf("%d samples were folded", s.Samples)
	}
	return log.Close()
}
