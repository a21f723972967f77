package summary

import (
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/jobmon/jobmon/schema"
)

// endlessFS makes each log up as it is read, and notes the live heap on the way.
type endlessFS struct {
	fstest.MapFS
	samples int
	heap    *uint64
}

type endlessLog struct {
	fs.File
	from    endlessFS
	line    int
	pending []byte
}

func (e endlessFS) Open(name string) (fs.File, error) {
	file, err := e.MapFS.Open(name)
	return &endlessLog{File: file, from: e}, err
}

func (l *endlessLog) Read(p []byte) (int, error) {
	if len(l.pending) == 0 {
		if l.line++; l.line > l.from.samples {
			return 0, io.EOF
		}
		if l.line == l.from.samples {
			*l.from.heap = liveHeap()
		}
		l.pending = fmt.Appendf(nil, `{"event":"job_log","t":%d,"dt_sec":5,"cpu_pct_sum":100,"system_percpu_pct":[50,50]}`+"\n", int(epoch)+5*l.line)
	}
	n := copy(p, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	heapAtTheEndOf := func(samples int) (heap uint64) {
		j := newJob("a")
		j.files["psutil_1_a.log"] = &fstest.MapFile{}
		m, _ := FromLogs(endlessFS{j.files, samples, &heap}, j.Manifest)
		expect(t, "CPU time", m.CPUCoreSeconds, float64(5*samples), "peak", m.CPUPctSumPeak, 100)
		return heap
	}
	// The long one is 17 days, and so takes several rounds. On several cores the heap
	// also holds whichever batches are being decoded at that moment.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for cores, slack := range map[int]uint64{1: 256 << 10, 2: 4 << 20} {
		runtime.GOMAXPROCS(cores)
		if short, long := heapAtTheEndOf(1000), heapAtTheEndOf(300_000); long > short+slack {
			t.Errorf("on %d cores the heap holds %d bytes after a short log and %d after a long one", cores, short, long)
		}
	}
}

// A job of many nodes must not hold a fold, or a summary, for each.
func TestLittleIsKeptOfANodeThatHasBeenRead(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	heapAtTheLastOf := func(nodes int) uint64 {
		hosts := make([]string, nodes)
		for i := range hosts {
			hosts[i] = fmt.Sprint("n", i)
		}
		j := newJob(hosts...)
		for _, host := range hosts {
			j.start(host, 0).mark("x", 0).busy(1, 100, 200).end(0)
		}
		before, heap := liveHeap(), uint64(0)
		m, _ := NewReader(j.files, Options{Observe: func(node schema.NodeFiles, record any) {
			if _, last := record.(*schema.End); last && node.NodeRank == nodes-1 {
				heap = liveHeap()
			}
		}}).Read(j.Manifest)
		expect(t, "peak", m.CPUPctSumPeak, 200*nodes)
		return heap - before
	}
	if each := (heapAtTheLastOf(1100) - heapAtTheLastOf(100)) / 1000; each > 2<<10 {
		t.Errorf("%d bytes are held for each node", each)
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
