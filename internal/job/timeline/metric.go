package timeline

// A Metric is one kind of figure.
type Metric uint8

// The metrics. Those with parts also have a series for each GPU, directory, CPU or
// application series: see [Node.Parts]. A rate is in bytes a second.
const (
	CPU       Metric = iota // the job's CPU use, in percent of the node's booked CPUs
	CPUUser                 // the part of it in user mode
	CPUSystem               // the part of it in the kernel
	IOWait                  // in percent of the whole node's CPUs
	Steal                   // likewise

	MemWorking // bytes, without page cache; logger-rs's logs have none. The limit is the node's
	MemTotal   // bytes: the cgroup's, page cache included, else RSS. The limit is the node's
	Disk       // percent full. A node's series is its fullest file system; its parts are each one

	StorageRead  // the rate at which the job read from storage
	StorageWrite // and wrote to it
	CallRead     // the rate of its read calls, cache, pipes and network file systems included
	CallWrite    // and of its write calls
	SharedRead   // the rate at which the whole node read from Lustre and NFS
	SharedWrite  // and wrote to them
	NetRecv      // the whole node's rate
	NetSent      // likewise
	FabricRecv   // the whole node's rate over InfiniBand and RoCE
	FabricSent   // likewise

	GPUBusy   // percent. For all four, a node's series is the mean of its GPUs, and its parts are each one
	GPUWork   // percent of SMs active
	GPUMemory // bytes; the limit is the GPU's memory
	GPUPower  // watts; the limit is the one enforced

	Core // percent of one CPU. It has only parts: the CPUs that the job may use
	App  // only parts: a gauge's value, a counter's rise a second, a histogram's mean observation

	metricCount
)

// Metrics is a set.
type Metrics uint32

// All is every metric.
const All Metrics = 1<<metricCount - 1

// Of returns the set of these metrics.
func Of(metrics ...Metric) (set Metrics) {
	for _, m := range metrics {
		set |= 1 << m
	}
	return set
}

func (s Metrics) has(m Metric) bool { return s&(1<<m) != 0 }
