package main

import (
	"os"
	"testing"
	"time"

	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/synth"
)

// BenchmarkFromLogs is for profiles: go test -bench . -cpuprofile cpu.out ./bench/reading
func BenchmarkFromLogs(b *testing.B) {
	for name, j := range map[string]synth.Job{"long": job(4, 2*time.Hour, time.Second), "wide": job(2000, time.Minute, 5*time.Second)} {
		b.Run(name, func(b *testing.B) {
			f, err := (&bench{dir: b.TempDir()}).write(j)
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(f.mebibytes * (1 << 20)))
			b.ReportAllocs()
			for b.Loop() {
				if _, errs := summary.FromLogs(os.DirFS(f.dir), j.Manifest()); errs != nil {
					b.Fatal(errs)
				}
			}
		})
	}
}
