package sampler

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/disk"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestEachFileSystemIsListedOnce(t *testing.T) {
	n := startWith(t, nil)
	var outputCalls atomic.Int32
	n.space.measure = func(path string, _ *space) space {
		switch path {
		case "/jobfs":
			return space{device: 2, total: 100, free: 5} // what is left is root's
		case "/work/out":
			outputCalls.Add(1)
		case "/gone":
			return space{err: syscall.ENOENT}
		}
		return space{device: 1, total: 1000, free: 400, available: 200}
	}
	n.Watch([]Directory{{"workdir", "/work"}, {"tmpdir", "/gone"}, {"tmpdir", ""}, {"tmpdir", "tmp"}, {"jobfs", "/jobfs"}, {"output", "/work/out"}})
	n.want("at the end", `[{"path":"/work","uses":["workdir","output"],"total_bytes":1000,"available_bytes":200,"used_pct":75},`+
		`{"path":"/jobfs","uses":["jobfs"],"total_bytes":100,"available_bytes":0,"used_pct":100}]`, eventOf[schema.Disk](n.Events(End)).Filesystems)
	n.wantSource("disk-space", "ok", "/gone: no such file")

	var logged []int
	for second := 1; second <= 115; second++ {
		if n.then(nil); eventOf[schema.Disk](n.Events(Tick)) != nil {
			logged = append(logged, second)
		}
	}
	n.want("the ticks that have an event", "[55,110]", logged)
	n.want("calls for a directory on a file system that another answers for", "1", outputCalls.Load())
}

func TestSpaceAgreesWithGopsutil(t *testing.T) {
	dir := t.TempDir()
	// Others may be writing there, so the two must agree at some time.
	rig.Eventually(t, "the two to agree", func() bool {
		meter := spaceMeter{dirs: []*watched{{last: new(measureSpace(dir, nil))}}}
		theirs, err := disk.Usage(dir)
		rig.Must(t, err)
		ours := meter.filesystems()[0]
		return ours.TotalBytes == theirs.Total && ours.AvailableBytes == theirs.Free && ours.UsedPct == metric.Round(theirs.UsedPercent, 2)
	})
}

// impatient is for a test with a read that never returns: any wait for it would be too long.
func (n *node) impatient() {
	n.timeouts = timeouts{stuckAfter: time.Millisecond, exactTimeout: time.Millisecond}
}

func TestADeadMountHoldsUpNothing(t *testing.T) {
	n := startWith(t, nil)
	n.impatient()
	var calls atomic.Int32
	revived := make(chan struct{})
	n.space.measure = func(path string, _ *space) space {
		if path == "/dead" {
			calls.Add(1)
			<-revived
		}
		return space{device: uint64(len(path)), total: 10}
	}
	n.Watch([]Directory{{"workdir", "/dead"}, {"output", "/alive"}})
	listed := func(count int) func() bool {
		return func() bool {
			n.after(time.Minute, nil)
			event := eventOf[schema.Disk](n.Events(End))
			return event != nil && len(event.Filesystems) == count && calls.Load() > 0
		}
	}
	for range 20 {
		rig.Eventually(t, "the live mount", listed(1))
	}
	n.want("calls on the dead mount", "1", calls.Load())
	n.wantSource("disk-space", "ok", "/dead does not answer")
	close(revived)
	rig.Eventually(t, "both mounts", listed(2))
}

// A FIFO stands for a file whose driver never answers.
func TestAHungDeviceCostsOnlyItsOwnReadings(t *testing.T) {
	for source, file := range map[string]string{
		"infiniband": "sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_data", "lustre": lustreDir + "/stats",
		"nfs": "proc/self/mountstats", "energy": "sys/class/powercap/intel-rapl:0/energy_uj", "temperature": "sys/class/hwmon/hwmon0/temp1_input",
	} {
		t.Run(source, func(t *testing.T) {
			n := startWith(t, together(ibPort("mlx5_0", 1, 1), lustreStats(lustreDir, 1, 1), raplZone("0", "package-0", 1),
				nfsMounts(nfsMount{"/a", "0:1", 5, 5}), sensors("0", "k10temp", "=50000")))
			path, fifo, saved := filepath.Join(n.root, file), filepath.Join(n.root, "fifo"), filepath.Join(n.root, "saved")
			rig.Must(t, os.Rename(path, saved))
			rig.Must(t, syscall.Mkfifo(fifo, 0o600))
			rig.Must(t, os.Link(fifo, path))
			n.impatient()
			absent := func() (names string) {
				s := n.after(time.Minute, nil)
				for name, isNil := range map[string]bool{
					"infiniband": s.IBRecvBytesTotal == nil, "lustre": s.LustreReadBytesTotal == nil, "nfs": s.NFSReadBytesTotal == nil,
					"energy": s.CPUEnergyJoules == nil, "temperature": s.CPUTempC == nil,
				} {
					if isNil {
						names += name
					}
				}
				return names
			}
			rig.Eventually(t, "its values alone to go", func() bool { return absent() == source })
			n.Sample(n.now, true)
			n.wantSource(source, "failed", "does not answer")

			rig.Must(t, os.Rename(saved, path))
			writer, err := os.OpenFile(fifo, os.O_RDWR, 0)
			rig.Must(t, err)
			defer writer.Close()
			rig.Eventually(t, "its values to come back", func() bool { return absent() == "" })
		})
	}
}

func TestAStuckReadIsWaitedForOnce(t *testing.T) {
	var e asyncRead[int]
	release := make(chan int)
	e.start(func() int { return <-release })
	e.started = e.started.Add(-2 * time.Hour)
	e.start(func() int { return 2 })
	if result, ok := e.collect(time.Hour); ok {
		t.Fatalf("a second read started, and answered %d", result)
	}
	release <- 1
	if result, _ := e.collect(3 * time.Hour); result != 1 || e.pending() {
		t.Errorf("the late answer is %d", result)
	}
}
