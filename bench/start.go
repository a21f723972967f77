package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

// start alternates between the two commands, so that both run under the same load.
func (b *bench) start() error {
	const runs, most = 101, 30 * time.Millisecond
	var bare, wrapped []time.Duration
	for range runs {
		dir, err := os.MkdirTemp(b.scratch, "start-")
		if err != nil {
			return err
		}
		for times, argv := range map[*[]time.Duration][]string{
			&bare: {"true"}, &wrapped: {b.jobmon, "run", "--strict", "--", "true"},
		} {
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Dir, cmd.Env = dir, plainEnv()
			began := time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%v: %w: %s", argv, err, out)
			}
			*times = append(*times, time.Since(began))
		}
	}
	slices.Sort(bare)
	slices.Sort(wrapped)
	ms := func(d time.Duration) float64 { return 1000 * d.Seconds() }
	added := wrapped[runs/2] - bare[runs/2]
	fmt.Printf("  true takes %.1f ms; jobmon run adds %.1f ms at the median of %d runs %s, and %.1f ms at the 90th percentile\n",
		ms(bare[runs/2]), ms(added), runs, b.verdict(added <= most, fmt.Sprint("at most ", most)), ms(wrapped[runs*9/10]-bare[runs*9/10]))
	return nil
}
