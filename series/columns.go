package series

import (
	"math"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The figures of a node, as indexes of an array. Those from firstRate on are
// counters in a sample, and their rates in a window.
const (
	cpuPct = iota
	cpus
	memory
	working
	memoryLimit
	swap
	procs
	threads
	gpuPower
	cpuSystem
	cpuPower
	ioRead
	ioWrite
	netRecv
	netSent
	ibRecv
	ibSent
	lustreRead
	lustreWrite
	nfsRead
	nfsWrite
	nodeColumns

	firstRate  = cpuSystem
	gpuColumns = 8
)

// A figure is kept to hundredths, or whole if it is in bytes. Sums of these
// steps are exact, so the order in which nodes are added changes nothing.
const hundredths, whole = 100, 1

// column is where a figure goes in a bucket.
type column struct {
	key   string
	steps float64 // in a unit
	field **float64
}

func (b *Bucket) columns() [nodeColumns]column {
	return [...]column{
		cpuPct:      {"cpu_pct_sum", hundredths, &b.CPUPctSum},
		cpus:        {"cpus_allowed", hundredths, &b.CPUsAllowed},
		memory:      {"mem_bytes", whole, &b.MemBytes},
		working:     {"mem_working_bytes", whole, &b.MemWorkingBytes},
		memoryLimit: {"mem_limit_bytes", whole, &b.MemLimitBytes},
		swap:        {"swap_bytes", whole, &b.SwapBytes},
		procs:       {"n_procs", hundredths, &b.NProcs},
		threads:     {"n_threads", hundredths, &b.NThreads},
		gpuPower:    {"gpu_power_watts", hundredths, &b.GPUPowerWatts},
		cpuSystem:   {"cpu_system_pct_sum", hundredths, &b.CPUSystemPctSum},
		cpuPower:    {"cpu_power_watts", hundredths, &b.CPUPowerWatts},
		ioRead:      {"io_read_bytes_per_sec", whole, &b.IOReadBytesPerSec},
		ioWrite:     {"io_write_bytes_per_sec", whole, &b.IOWriteBytesPerSec},
		netRecv:     {"net_recv_bytes_per_sec", whole, &b.NetRecvBytesPerSec},
		netSent:     {"net_sent_bytes_per_sec", whole, &b.NetSentBytesPerSec},
		ibRecv:      {"ib_recv_bytes_per_sec", whole, &b.IBRecvBytesPerSec},
		ibSent:      {"ib_sent_bytes_per_sec", whole, &b.IBSentBytesPerSec},
		lustreRead:  {"lustre_read_bytes_per_sec", whole, &b.LustreReadBytesPerSec},
		lustreWrite: {"lustre_write_bytes_per_sec", whole, &b.LustreWriteBytesPerSec},
		nfsRead:     {"nfs_read_bytes_per_sec", whole, &b.NFSReadBytesPerSec},
		nfsWrite:    {"nfs_write_bytes_per_sec", whole, &b.NFSWriteBytesPerSec},
	}
}

// readNode returns a sample's gauges and counters, with NaN for what it lacks.
func readNode(s *schema.Sample, gpus []schema.GPU) [nodeColumns]float64 {
	read, written := metric.StorageBytes(s)
	return [...]float64{
		cpuPct:      value(metric.CPUPct(s)),
		cpus:        value(metric.CPUs(s)),
		memory:      value(metric.Memory(s)),
		working:     value(s.MemWorkingBytes),
		memoryLimit: value(s.MemLimitBytes),
		swap:        value(metric.Swap(s)),
		procs:       value(metric.OfProcesses(s, &s.NProcs)),
		threads:     value(metric.OfProcesses(s, &s.NThreads)),
		gpuPower:    powerOf(gpus),
		cpuSystem:   100 * value(s.CPUSystemSec),
		cpuPower:    value(s.CPUEnergyJoules),
		ioRead:      value(read),
		ioWrite:     value(written),
		netRecv:     value(s.NetRecvBytesTotal),
		netSent:     value(s.NetSentBytesTotal),
		ibRecv:      value(s.IBRecvBytesTotal),
		ibSent:      value(s.IBSentBytesTotal),
		lustreRead:  value(s.LustreReadBytesTotal),
		lustreWrite: value(s.LustreWriteBytesTotal),
		nfsRead:     value(s.NFSReadBytesTotal),
		nfsWrite:    value(s.NFSWriteBytesTotal),
	}
}

func powerOf(gpus []schema.GPU) float64 {
	var power weighted
	for i := range gpus {
		power.add(value(gpus[i].PowerWatts), 1)
	}
	return power.mean() * power.weight
}

// columns are in the order of readGPU.
func (g *GPU) columns() [gpuColumns]column {
	return [...]column{
		{steps: hundredths, field: &g.UtilPct}, {steps: hundredths, field: &g.SMActivePct},
		{steps: hundredths, field: &g.TensorActivePct}, {steps: hundredths, field: &g.DRAMActivePct},
		{steps: whole, field: &g.MemUsedBytes}, {steps: whole, field: &g.MemTotalBytes},
		{steps: hundredths, field: &g.PowerWatts}, {steps: hundredths, field: &g.TempC},
	}
}

func readGPU(g *schema.GPU) [gpuColumns]float64 {
	return [...]float64{
		value(g.UtilPct), value(g.SMActivePct),
		value(g.TensorActivePct), value(g.DRAMActivePct),
		value(g.MemUsedBytes), value(g.MemTotalBytes),
		value(g.PowerWatts), value(g.TempC),
	}
}

// value is NaN for a figure that is absent, or so large that it must be damage.
func value[N uint64 | float64](n *N) float64 {
	if n == nil || math.Abs(float64(*n)) > math.MaxInt64 {
		return math.NaN()
	}
	return float64(*n)
}

// weighted builds a mean. It leaves out NaN, and is NaN if it has nothing else.
type weighted struct{ sum, weight float64 }

func (w *weighted) add(x, weight float64) {
	if !math.IsNaN(x) {
		w.sum, w.weight = w.sum+x*weight, w.weight+weight
	}
}

func (w *weighted) mean() float64 { return w.sum / w.weight }
