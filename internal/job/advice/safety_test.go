package advice_test

import (
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/schema"
)

// alsoRan adds a program that used no CPU time to speak of.
func alsoRan(name string, procs, threads, rssBytes uint64) option {
	return merged(func(m *schema.Merged) {
		m.Programs = append(m.Programs, schema.Program{Name: name, ProcsPeak: procs, ThreadsPeak: threads, RSSPeakBytes: rssBytes})
	})
}

// othersFrom has other processes keep so many of the job's CPUs busy, on the nodes from that rank on.
func othersFrom(rank int, cpus float64) option {
	return eachNode(func(n *schema.MergedNode) {
		if n.CpusetBusyAvg = new(n.CPUCoreSeconds / n.DurationSec); *n.NodeRank >= rank {
			*n.CpusetBusyAvg += cpus
		}
	})
}

func unconfined(s *scene) {
	eachNode(func(n *schema.MergedNode) { n.CPUs, n.PhysicalCores = 64, new(64) })(s)
}

func TestFilePagesInUseAreNeeded(t *testing.T) {
	own := memory(1.0 / 64)
	reused := func(bytes uint64) option {
		return sample(func(_ time.Duration, s *schema.Sample) { s.MemReusedBytes = &bytes })
	}
	reads := func(bytes uint64) option {
		return merged(func(m *schema.Merged) { m.IOReadSyscallBytes, m.IOReadBytesTotal = &bytes, 0 })
	}
	check(t, "a database of 38 GiB", "", own, reused(38*gib))
	check(t, "one of 15", "memory_overbooked --mem=20G | 15 GiB for files that it mapped or kept reading", own, reused(15*gib))
	check(t, "the same in an older log", "memory_overbooked --mem=20G", own, alsoRan("classify", 4, 4, 4*16*gib))
	check(t, "read many times", "memory_overbooked --mem=22G", own, cache(0.25), reads(100*gib))
	check(t, "read once", "memory_overbooked --mem=1280M", own, cache(0.25), reads(16*gib))
	check(t, "more than the cache can hold", "memory_overbooked --mem=1280M", own, cache(1), reads(900*gib))
}

func TestProgramsThatSizeThemselves(t *testing.T) {
	const heap = `export JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS-} -Xmx12288m"`
	held, java := memory(0.125), alsoRan("java", 1, 30, 8*gib)
	check(t, "Java", "memory_overbooked --mem=15G "+heap+" | heap of 12 GiB", held, java)
	check(t, "the heap goes with every line for memory", "idle_cores --ntasks=1 --cpus-per-task=4 --mem=15G "+heap+"; memory_overbooked --mem=15G "+heap,
		held, cores(4), java)
	check(t, "inside another program", "memory_overbooked --mem=15G "+heap, held, alsoRan("R", 1, 30, 8*gib),
		merged(func(m *schema.Merged) { m.Programs[len(m.Programs)-1].Runtime = "java" }))
	check(t, "Node.js", `memory_overbooked --mem=15G export NODE_OPTIONS="${NODE_OPTIONS-} --max-old-space-size=12288"`, held, alsoRan("node-MainThread", 1, 9, 8*gib))
	check(t, "several at once", "memory_overbooked | java sizes itself", held, alsoRan("java", 4, 120, 8*gib))
	check(t, "no known setting", "memory_overbooked | duckdb sizes itself", held, alsoRan("duckdb", 1, 16, 8*gib))
	if need := needsOf(t, held, java).MemBytes; !strings.Contains(need.Keep, "java") {
		t.Errorf("a request with no heap beside it would go by %+v", need)
	}
}

func TestWorkOutsideTheJob(t *testing.T) {
	idle := func(s *scene) { cpu(0.01)(s); memory(0.001)(s); took(10 * time.Minute)(s) }
	check(t, "its CPUs are full", "outside_work | other processes 15.5", idle, othersFrom(0, 15.5))
	check(t, "a third of them", "outside_work", idle, othersFrom(0, 5))
	check(t, "a container, on any CPUs", "outside_work | docker has a daemon", idle, unconfined, alsoRan("docker", 1, 9, 1<<20))
	check(t, "ranks on the other node", "outside_work | on n002", nodes(2), idleFrom(1), othersFrom(1, 15))
	check(t, "one rank there, by ssh", "outside_work | ssh started it", nodes(2), idleFrom(1), othersFrom(1, 1), alsoRan("ssh", 1, 1, 1<<20))

	check(t, "ssh that only copies", "memory_overbooked --mem=8G", memory(0.1), othersFrom(0, 0.1), alsoRan("ssh", 1, 1, 1<<20))
	check(t, "neighbours on a shared node", "memory_overbooked --mem=8G", memory(0.1), unconfined, othersFrom(0, 40))
	if n := needsOf(t, idle, othersFrom(0, 15.5)); n.CPUs.Keep == "" || n.MemBytes.Keep == "" || n.WalltimeSec.Keep == "" {
		t.Errorf("it needs %+v", n)
	}
}

func TestSharedPages(t *testing.T) {
	tree := func(working, recounted uint64) option {
		return func(s *scene) {
			sample(func(_ time.Duration, s *schema.Sample) {
				s.MemWorkingBytes, s.MemReusedBytes, s.MemRecountedBytes = &working, new(uint64(0)), &recounted
			})(s)
			eachNode(func(n *schema.MergedNode) { n.MemScope = schema.ScopeProcessTree })(s)
		}
	}
	older := eachNode(func(n *schema.MergedNode) { n.MemWorkingLeastPeakBytes = nil })
	check(t, "forked workers", "shared_pages | as little as 12 GiB", tree(204*gib, 192*gib))
	check(t, "the same in an older log", "shared_pages", tree(204*gib, 0), older, program(17, 17))
	check(t, "workers with memory of their own", "memory_tight --mem=75G", tree(61*gib, gib))
	check(t, "less goes by the upper bound", "memory_overbooked --mem=20G", tree(16*gib, 15*gib))
	if need := needsOf(t, tree(204*gib, 192*gib)).MemBytes; need.Used != 12*gib || need.Keep == "" {
		t.Errorf("it needs %+v", need)
	}
}

func TestOnlyOptionsThatTheJobUsedAreToBeDropped(t *testing.T) {
	for options, want := range map[string]string{"": "", "--mem": "", "--mem-per-cpu --exclusive": "--exclusive, --mem-per-cpu."} {
		job, _ := newScene(cores(4)).loadJob(t)
		job.Attempts[0].Booking.Options = options
		if _, got, _ := strings.Cut(advice.For(job, nil)[0].Message, "Drop any "); got != want {
			t.Errorf("a job with %q is told to drop %q", options, got)
		}
	}
}
