package series

// A Bucket is the whole job over one stretch of time. Its JSON keys are a
// contract: they are only ever added to.
//
// Each value is the sum, over the nodes that measured it, of each node's
// time-weighted mean over the part of the bucket that it measured. A nil
// value was measured by no node.
type Bucket struct {
	// T is the bucket's end in Unix seconds, a multiple of DtSec.
	T float64 `json:"t"`
	// DtSec is its length.
	DtSec float64 `json:"dt_sec"`
	// Attempt is the run of the job, from 1. A bucket that holds parts of two has the later one's values.
	Attempt int `json:"attempt"`
	// Partial is true if the job is running and the bucket may still change.
	Partial bool `json:"partial,omitempty"`

	// NodesReporting counts the nodes that have a sample in the bucket.
	NodesReporting int `json:"nodes_reporting"`
	// NodesExpected is the manifest's count, whatever the nodes' states.
	NodesExpected int `json:"nodes_expected"`
	// NodesStarting counts the nodes that had not begun by the bucket's end.
	NodesStarting int `json:"nodes_starting"`
	// NodesRunning counts those that had begun and not ended, and are not silent.
	NodesRunning int `json:"nodes_running"`
	// NodesSilent counts those that had begun and not ended, and logged no sample for the bucket.
	NodesSilent int `json:"nodes_silent"`
	// NodesFinished counts those that had ended.
	NodesFinished int `json:"nodes_finished"`
	// HostsStarting, HostsSilent and HostsFinished name them.
	HostsStarting []string `json:"hosts_starting,omitempty"`
	HostsSilent   []string `json:"hosts_silent,omitempty"`
	HostsFinished []string `json:"hosts_finished,omitempty"`
	// NodesByKey counts the nodes in each value that only some of the reporting nodes measured.
	NodesByKey map[string]int `json:"nodes_by_key,omitempty"`

	// CPUPctSum is CPU use; 100 for each busy CPU.
	CPUPctSum *float64 `json:"cpu_pct_sum,omitempty"`
	// CPUSystemPctSum is the part of it that was spent in the kernel.
	CPUSystemPctSum *float64 `json:"cpu_system_pct_sum,omitempty"`
	// CpusetCPUPctSum is the use of the job's CPUs by the job and by anything else; 100 for each busy CPU.
	CpusetCPUPctSum *float64 `json:"cpuset_cpu_pct_sum,omitempty"`
	// CPUsAllowed is how many CPUs the job may use.
	CPUsAllowed *float64 `json:"cpus_allowed,omitempty"`
	// CPUCoreSeconds is the CPU time in the bucket. It is an amount and no mean, so buckets add up to the job's total.
	// The CPU time of lost lines is in the bucket of the next sample.
	CPUCoreSeconds *float64 `json:"cpu_core_seconds,omitempty"`

	// MemBytes is the cgroup's memory, page cache included, else RSS.
	MemBytes *float64 `json:"mem_bytes,omitempty"`
	// MemWorkingBytes is anonymous plus shared memory.
	MemWorkingBytes *float64 `json:"mem_working_bytes,omitempty"`
	// MemLimitBytes is the cgroup's limit.
	MemLimitBytes *float64 `json:"mem_limit_bytes,omitempty"`
	// SwapBytes is the cgroup's swap, else the processes'.
	SwapBytes *float64 `json:"swap_bytes,omitempty"`
	// NProcs and NThreads count the job's processes and threads.
	NProcs   *float64 `json:"n_procs,omitempty"`
	NThreads *float64 `json:"n_threads,omitempty"`

	// IOReadBytesPerSec and IOWriteBytesPerSec are the job's traffic with storage.
	IOReadBytesPerSec  *float64 `json:"io_read_bytes_per_sec,omitempty"`
	IOWriteBytesPerSec *float64 `json:"io_write_bytes_per_sec,omitempty"`
	// NetRecvBytesPerSec and NetSentBytesPerSec are whole nodes' network traffic.
	NetRecvBytesPerSec *float64 `json:"net_recv_bytes_per_sec,omitempty"`
	NetSentBytesPerSec *float64 `json:"net_sent_bytes_per_sec,omitempty"`
	// IBRecvBytesPerSec and IBSentBytesPerSec are their traffic over InfiniBand, RoCE and Slingshot.
	IBRecvBytesPerSec *float64 `json:"ib_recv_bytes_per_sec,omitempty"`
	IBSentBytesPerSec *float64 `json:"ib_sent_bytes_per_sec,omitempty"`
	// LustreReadBytesPerSec and LustreWriteBytesPerSec are their traffic with Lustre.
	LustreReadBytesPerSec  *float64 `json:"lustre_read_bytes_per_sec,omitempty"`
	LustreWriteBytesPerSec *float64 `json:"lustre_write_bytes_per_sec,omitempty"`
	// NFSReadBytesPerSec and NFSWriteBytesPerSec are their traffic with NFS servers.
	NFSReadBytesPerSec  *float64 `json:"nfs_read_bytes_per_sec,omitempty"`
	NFSWriteBytesPerSec *float64 `json:"nfs_write_bytes_per_sec,omitempty"`

	// CPUPowerWatts is the power of whole nodes' CPU packages and DRAM.
	CPUPowerWatts *float64 `json:"cpu_power_watts,omitempty"`
	// NodePowerWatts is the power of whole nodes, GPUs included, where they have a counter for that.
	NodePowerWatts *float64 `json:"node_power_watts,omitempty"`
	// GPUPowerWatts is the power of the job's GPUs.
	GPUPowerWatts *float64 `json:"gpu_power_watts,omitempty"`
	// GPUs are those with a reading in the bucket, by host name and index.
	GPUs []GPU `json:"gpus,omitempty"`
}

// GPU is one GPU's time-weighted means in a bucket. Hostname and UUID are its key.
type GPU struct {
	Hostname string `json:"hostname"`
	// UUID is empty in a log of logger-rs, where Index stands for it.
	UUID string `json:"uuid,omitempty"`
	// Index is the card's index in nvidia-smi, as the logger sees it.
	Index int `json:"index"`
	// UtilPct is the time in which any kernel ran, however small.
	UtilPct *float64 `json:"util_pct,omitempty"`
	// SMActivePct is the share of SMs with work.
	SMActivePct *float64 `json:"sm_active_pct,omitempty"`
	// TensorActivePct is the time in which the tensor cores worked.
	TensorActivePct *float64 `json:"tensor_active_pct,omitempty"`
	// DRAMActivePct is the use of the memory's bandwidth.
	DRAMActivePct *float64 `json:"dram_active_pct,omitempty"`
	// MemUsedBytes is the memory in use, of MemTotalBytes.
	MemUsedBytes  *float64 `json:"mem_used_bytes,omitempty"`
	MemTotalBytes *float64 `json:"mem_total_bytes,omitempty"`
	// PowerWatts is the card's power.
	PowerWatts *float64 `json:"power_watts,omitempty"`
	// TempC is the chip's temperature, in degrees C.
	TempC *float64 `json:"temp_c,omitempty"`
}
