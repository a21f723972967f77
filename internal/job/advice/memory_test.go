package advice_test

import (
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

func cache(share float64) option { return loadJob(func(l *synth.Load) { l.Cache = share }) }

func TestMemoryOverbooked(t *testing.T) {
	const share = 4.5 / 64
	check(t, "Slurm", "memory_overbooked --mem=6G saves 15 SU | 4.5 GiB, 7% of 64 GiB", memory(share), rates(slurmRates))
	check(t, "PBS", "memory_overbooked -l mem=6GB", openPBS, memory(share))
	check(t, "no scheduler", "memory_overbooked | Ask for 6 GiB", memory(share), func(s *scene) { s.Scheduler = "none" })
	check(t, "an id of PBS's, given by hand", "memory_overbooked -l mem=6GB", memory(share), func(s *scene) { s.Scheduler, s.JobID = "none", "7.head" })
	fuller := from(2, func(l *synth.Load) { l.Memory = 0.125 })
	check(t, "the fullest node", "memory_overbooked --nodes=3 --mem=10G | on n003", nodes(3), memory(share), fuller)
	check(t, "Gadi's is for all nodes", "memory_overbooked -l mem=90GB | saves nothing, because CPUs set the charge", gadi, nodes(3), memory(share), fuller)
	check(t, "OpenPBS's for a chunk", "memory_overbooked -l select=3:ncpus=16:mem=10GB", openPBS, nodes(3), memory(share), fuller)
	check(t, "it sets the charge", "memory_overbooked -l mem=24GB saves 79 SU", gadi, func(s *scene) { s.CPUs = 8 }, memory(0.1))
	check(t, "uneven nodes", "memory_overbooked --mem-per-cpu=1472M", nodes(2), memory(share), merged(func(m *schema.Merged) {
		m.PerNode[0].BookedCPUs, m.PerNode[1].BookedCPUs, m.PerNode[1].CPUCoreSeconds = new(28), new(4), 3.6*3600
		m.PerNode[0].PhysicalCores, m.PerNode[0].CPUCoreSeconds, m.PerNode[0].CPUPctSumPeak = new(28), 25*3600, 2800
	}))
	check(t, "a small job's headroom", "memory_overbooked --mem=512M", memory(0.2/64))
	check(t, "page cache is not needed", "memory_overbooked --mem=6G", memory(share), cache(0.9))
	check(t, "swap is", "memory_overbooked --mem=16G | 8 GiB in swap", memory(share), merged(func(m *schema.Merged) { m.SwapPeakBytesMaxNode = new(uint64(8 * gib)) }))
	burst := func(bytes uint64) option {
		return sample(func(at time.Duration, s *schema.Sample) {
			if at > 30*time.Minute {
				s.CgroupMemPeakBytes = new(*s.MemCacheBytes + bytes)
			}
		})
	}
	check(t, "and so is a burst between samples", "memory_overbooked --mem=20G | burst", memory(share), cache(0.25), burst(16*gib))
	check(t, "in a process tree too, less its mapped files", "memory_overbooked --mem=20G | burst", memory(share), sample(func(at time.Duration, s *schema.Sample) {
		s.CgroupMemBytes, s.CgroupMemPeakBytes, s.NProcs, s.RSSBytesSum = nil, nil, 2, *s.MemWorkingBytes+2*gib
		if at == time.Hour {
			s.RSSLargestProcessBytes = new(uint64(17 * gib))
		}
	}))
	check(t, "logger-rs", "memory_overbooked -l mem=26GB | page cache included", openPBS, memory(share), cache(0.25), loggerRS)
	check(t, "49%", "memory_overbooked --mem=40G", memory(0.49))

	check(t, "51%", "", memory(0.51))
	check(t, "it stalls on its cache", "low_cpu | give it more", memory(share), cpu(0.3), merged(func(m *schema.Merged) { m.MemPressureSomeSec = new(900.0) }))
	check(t, "a large burst", "", memory(share), burst(40*gib))
	check(t, "too little to free", "", memory(0.3), func(s *scene) { s.MemBytes = 700 << 20 })
	check(t, "not measured", "", memory(share), eachNode(func(n *schema.MergedNode) { n.MemScope = "" }))
}

func TestMemoryTight(t *testing.T) {
	check(t, "92%", "memory_tight --mem=74G | 92% of 64 GiB", memory(0.92), rates(slurmRates))
	check(t, "one node, while running", "memory_tight --nodes=2 --mem=76G | on n002", nodes(2), from(1, func(l *synth.Load) { l.Memory = 0.95 }), running)
	check(t, "no more than a node has", "memory_tight --mem=68G", memory(0.92), func(s *scene) { s.WholeNode = true })
	check(t, "a whole node already", "memory_tight | no more to give", gadi, memory(0.92))
	check(t, "logger-rs", "memory_tight --mem=80G | page cache included | no more is needed", cache(0.3), loggerRS)

	check(t, "89%", "", memory(0.89))
	check(t, "page cache", "", cache(0.3))
}

func TestOOM(t *testing.T) {
	check(t, "killed", "oom --nodes=2 --mem=128G | 1 OOM kill on n002", nodes(2), memory(0.99), oomKill)
	check(t, "before a sample saw it, in a short job", "oom -l mem=128GB", openPBS, memory(0.01), cores(1), took(2*time.Second), oomKill)
	check(t, "a child, in a job that went on", "oom --mem=128G", memory(0.01), oomKill, exit(0))
	check(t, "with no count of kills", "oom --mem=128G | probably | SIGKILL", memory(0.99), exit(137), loggerRS)

	check(t, "the same with memory to spare", "", exit(137), loggerRS)
	check(t, "killed by hand", "", exit(137))
	check(t, "an attempt with more got past it", "", memory(0.1), oomKill, exit(0), merged(func(m *schema.Merged) {
		m.Attempts = append(m.Attempts, m.Attempts[0])
		m.Attempts[0].SUInputs.MemBytes = new(uint64(gib))
	}))
}

func TestHugePagesOutsideTheLimitDoNotFillIt(t *testing.T) {
	check(t, "100 GiB of them", "", memory(0.6), sample(func(_ time.Duration, s *schema.Sample) { s.MemWorkingBytes = new(*s.MemWorkingBytes + 100*gib) }),
		merged(func(m *schema.Merged) {
			if len(m.Warnings) > 0 {
				t.Errorf("the warnings are %+v", m.Warnings)
			}
		}))
}
