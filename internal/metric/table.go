package metric

import "github.com/jobmon/jobmon/schema"

// The metrics. A node's counters come first.
const (
	CPUTime ID = iota
	CPUUser
	CPUSystem
	CPUThrottled
	CPUThrottledPeriods
	CPUPressure
	CpusetTime
	OOMKills
	MemPressure
	MemPressureFull
	MajorFaults
	MinorFaults

	StorageRead
	StorageWrite
	ProcessRead
	ProcessWrite
	ReadCalls
	WriteCalls
	CallRead
	CallWrite
	BlockRead
	BlockWrite
	BlockReads
	BlockWrites
	IOPressure
	IOPressureFull

	DiskRead
	DiskWrite
	LustreRead
	LustreWrite
	NFSRead
	NFSWrite
	SharedRead
	SharedWrite

	NetRecv
	NetSent
	PacketsRecv
	PacketsSent
	FabricRecv
	FabricSent
	FabricErrors

	CPUEnergy
	DRAMEnergy
	GPUEnergy
	NodeEnergy
	AccelEnergy

	CPU
	CPUsAllowed
	MemWorking
	MemTotal
	MemLimit
	Swap
	Processes
	Threads
	GPUPowerSum

	GPUBusy
	GPUWork
	GPUMemory
	GPUMemorySize
	GPUMemoryBusy
	GPUOccupancy
	GPUTensor
	GPUBandwidth
	GPUClock
	GPUTemperature
	GPUMemoryTemperature
	GPUPower
	GPUPowerLimit
	GPUCardEnergy
	NVLinkRecv
	NVLinkSent
	PCIeRecv
	PCIeSent

	HostUser
	HostSystem
	IOWait
	Steal
	Load
	HostMemUsed
	HostMemSize
	CPUTemperature

	// These have a value for each file system, CPU or application series, and no reader here.
	Disk
	Core
	App

	// Count is the number of metrics.
	Count
	// Counters is the number of a node's counters.
	Counters = CPU
)

type (
	sample   = schema.Sample
	counters = schema.Counters
)

const hostCPUHelp = "The share of the whole node's CPU time in a mode, in the last window."

var table = [Count]Metric{ //nolint:gochecknoglobals // never changed
	{ID: CPUTime, Key: "cpu_usage_sec", Label: "CPU time", Unit: Seconds, Kind: Counter, Scope: OfJob,
		Help: "The job's CPU time.", Read: func(s *sample) float64 { return Value(s.CPUUsageSec) },
		Prometheus: "cpu_seconds_total", Compare: "cpu_core_seconds",
		InWindow:  func(s *sample, seconds float64) float64 { return s.CPUPctSum * seconds / 100 },
		InJob:     jobCPUTime,
		InStretch: func(s *schema.Stretch) *float64 { return s.CPUCoreSeconds }},
	{ID: CPUUser, Key: "cpu_user_sec", Label: "User time", Unit: Seconds, Kind: Counter, Scope: OfJob, Limit: CPUsAllowed,
		Help: "The job's CPU time in user mode.", Amount: func(c *counters) **float64 { return &c.CPUUserSec }},
	{ID: CPUSystem, Key: "cpu_system_sec", Label: "System time", Unit: Seconds, Kind: Counter, Scope: OfJob, Limit: CPUsAllowed,
		Help: "The job's CPU time in the kernel.", Amount: func(c *counters) **float64 { return &c.CPUSystemSec },
		Series: "cpu_system_pct_sum", Prometheus: "cpu_system_seconds_total"},
	{ID: CPUThrottled, Key: "cpu_throttled_sec", Label: "Time throttled", Unit: Seconds, Kind: Counter, Scope: OfJob,
		Help: "Time for which a CPU quota held the job back.", Amount: func(c *counters) **float64 { return &c.CPUThrottledSec },
		Prometheus: "cpu_throttled_seconds_total"},
	{ID: CPUThrottledPeriods, Key: "cpu_throttled_periods", Label: "Periods throttled", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Quota periods in which the job was held back.", Count: func(c *counters) **uint64 { return &c.CPUThrottledPeriods }},
	{ID: CPUPressure, Key: "cpu_pressure_some_sec", Label: "CPU pressure", Unit: Seconds, Kind: Counter, Scope: OfJob,
		Help: "Time in which some task waited for a CPU.", Amount: func(c *counters) **float64 { return &c.CPUPressureSomeSec }},
	{ID: CpusetTime, Key: "cpuset_cpu_sec", Label: "Time on the job's CPUs", Unit: Seconds, Kind: Counter, Scope: OfNodes, Limit: CPUsAllowed,
		Help: "Time for which the job's CPUs were busy, with its work or anyone else's.", Amount: func(c *counters) **float64 { return &c.CpusetCPUSec },
		Series: "cpuset_cpu_pct_sum", Prometheus: "cpuset_cpu_seconds_total"},
	{ID: OOMKills, Key: "oom_kills", Label: "OOM kills", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Processes killed for lack of memory.", Count: func(c *counters) **uint64 { return &c.OOMKills },
		Prometheus: "oom_kills_total"},
	{ID: MemPressure, Key: "mem_pressure_some_sec", Label: "Memory pressure", Unit: Seconds, Kind: Counter, Scope: OfJob,
		Help: "Time in which some task waited for memory.", Amount: func(c *counters) **float64 { return &c.MemPressureSomeSec }},
	{ID: MemPressureFull, Key: "mem_pressure_full_sec", Label: "Full memory pressure", Unit: Seconds, Kind: Counter, Scope: OfJob,
		Help: "Time in which all tasks waited for memory.", Amount: func(c *counters) **float64 { return &c.MemPressureFullSec }},
	{ID: MajorFaults, Key: "major_faults", Label: "Major faults", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Page faults that read from storage.", Read: func(s *sample) float64 { return when(hasProcesses(s) || s.MajorFaults > 0, s.MajorFaults) },
		Placeholders: "major_faults"},
	{ID: MinorFaults, Key: "minor_faults", Label: "Minor faults", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Other page faults.", Read: func(s *sample) float64 { return when(hasProcesses(s) || s.MinorFaults > 0, s.MinorFaults) },
		Placeholders: "minor_faults"},

	{ID: StorageRead, Key: "io_read_bytes", Label: "Read", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What the job read from storage.", Read: func(s *sample) float64 { return storage(s, s.IOReadBytes, s.CgroupIOReadBytes) },
		Series: "io_read_bytes_per_sec", Prometheus: "storage_read_bytes_total", Compare: "io_read_bytes",
		InJob:     func(m *schema.Merged) *float64 { return jobStorage(m, m.IOReadBytesTotal, m.CgroupIOReadBytesTotal) },
		InStretch: func(s *schema.Stretch) *float64 { return Float(s.IOReadBytes) }},
	{ID: StorageWrite, Key: "io_write_bytes", Label: "Written", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What the job wrote to storage.", Read: func(s *sample) float64 { return storage(s, s.IOWriteBytes, s.CgroupIOWriteBytes) },
		Series: "io_write_bytes_per_sec", Prometheus: "storage_written_bytes_total", Compare: "io_write_bytes",
		InJob:     func(m *schema.Merged) *float64 { return jobStorage(m, m.IOWriteBytesTotal, m.CgroupIOWriteBytesTotal) },
		InStretch: func(s *schema.Stretch) *float64 { return Float(s.IOWriteBytes) }},
	{ID: ProcessRead, Key: "io_read_bytes", Label: "Read by processes", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What its processes read from storage.", Read: func(s *sample) float64 { return when(hasProcessIO(s), s.IOReadBytes) },
		Placeholders: "io_read_bytes"},
	{ID: ProcessWrite, Key: "io_write_bytes", Label: "Written by processes", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What its processes wrote to storage.", Read: func(s *sample) float64 { return when(hasProcessIO(s), s.IOWriteBytes) },
		Placeholders: "io_write_bytes"},
	{ID: ReadCalls, Key: "io_read_ops", Label: "Read calls", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Its processes' read calls.", Read: func(s *sample) float64 { return when(hasProcessIO(s), s.IOReadOps) },
		Placeholders: "io_read_ops"},
	{ID: WriteCalls, Key: "io_write_ops", Label: "Write calls", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Its processes' write calls.", Read: func(s *sample) float64 { return when(hasProcessIO(s), s.IOWriteOps) },
		Placeholders: "io_write_ops"},
	{ID: CallRead, Key: "io_read_syscall_bytes", Label: "Read by calls", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What read calls returned, from the cache and pipes too.", Count: func(c *counters) **uint64 { return &c.IOReadSyscallBytes }},
	{ID: CallWrite, Key: "io_write_syscall_bytes", Label: "Written by calls", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What write calls took.", Count: func(c *counters) **uint64 { return &c.IOWriteSyscallBytes }},
	{ID: BlockRead, Key: "cgroup_io_read_bytes", Label: "Read from block devices", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What its cgroup read from block devices.", Read: func(s *sample) float64 { return Value(s.CgroupIOReadBytes) }},
	{ID: BlockWrite, Key: "cgroup_io_write_bytes", Label: "Written to block devices", Unit: Bytes, Kind: Counter, Scope: OfJob,
		Help: "What its cgroup wrote to block devices.", Read: func(s *sample) float64 { return Value(s.CgroupIOWriteBytes) }},
	{ID: BlockReads, Key: "cgroup_io_read_ops", Label: "Block reads", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Its cgroup's reads from block devices.", Read: func(s *sample) float64 { return Value(s.CgroupIOReadOps) }},
	{ID: BlockWrites, Key: "cgroup_io_write_ops", Label: "Block writes", Unit: Number, Kind: Counter, Scope: OfJob,
		Help: "Its cgroup's writes to block devices.", Read: func(s *sample) float64 { return Value(s.CgroupIOWriteOps) }},
	{ID: IOPressure, Key: "io_pressure_some_sec", Label: "I/O pressure", Unit: Seconds, Kind: Counter, Scope: OfJob,
		Help: "Time in which some task waited for I/O.", Amount: func(c *counters) **float64 { return &c.IOPressureSomeSec }},
	{ID: IOPressureFull, Key: "io_pressure_full_sec", Label: "Full I/O pressure", Unit: Seconds, Kind: Counter, Scope: OfJob,
		Help: "Time in which all tasks waited for I/O.", Amount: func(c *counters) **float64 { return &c.IOPressureFullSec }},

	{ID: DiskRead, Key: "node_disk_read_bytes_total", Label: "Read from local disks", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes read from their own disks.", Count: func(c *counters) **uint64 { return &c.NodeDiskReadBytesTotal }},
	{ID: DiskWrite, Key: "node_disk_write_bytes_total", Label: "Written to local disks", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes wrote to their own disks.", Count: func(c *counters) **uint64 { return &c.NodeDiskWriteBytesTotal }},
	{ID: LustreRead, Key: "lustre_read_bytes_total", Label: "Read from Lustre", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes read from Lustre.", Count: func(c *counters) **uint64 { return &c.LustreReadBytesTotal },
		Series: "lustre_read_bytes_per_sec", Prometheus: "lustre_read_bytes_total"},
	{ID: LustreWrite, Key: "lustre_write_bytes_total", Label: "Written to Lustre", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes wrote to Lustre.", Count: func(c *counters) **uint64 { return &c.LustreWriteBytesTotal },
		Series: "lustre_write_bytes_per_sec", Prometheus: "lustre_written_bytes_total"},
	{ID: NFSRead, Key: "nfs_read_bytes_total", Label: "Read from NFS", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes read from NFS.", Count: func(c *counters) **uint64 { return &c.NFSReadBytesTotal },
		Series: "nfs_read_bytes_per_sec", Prometheus: "nfs_read_bytes_total"},
	{ID: NFSWrite, Key: "nfs_write_bytes_total", Label: "Written to NFS", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes wrote to NFS.", Count: func(c *counters) **uint64 { return &c.NFSWriteBytesTotal },
		Series: "nfs_write_bytes_per_sec", Prometheus: "nfs_written_bytes_total"},
	{ID: SharedRead, Label: "Read from Lustre and NFS", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes read from both.", Read: func(s *sample) float64 { return sum(s.LustreReadBytesTotal, s.NFSReadBytesTotal) }},
	{ID: SharedWrite, Label: "Written to Lustre and NFS", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes wrote to both.", Read: func(s *sample) float64 { return sum(s.LustreWriteBytesTotal, s.NFSWriteBytesTotal) }},

	{ID: NetRecv, Key: "net_recv_bytes_total", Label: "Network in", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes received.", Read: func(s *sample) float64 { return Value(s.NetRecvBytesTotal) },
		Series: "net_recv_bytes_per_sec", Prometheus: "network_receive_bytes_total", Placeholders: "net_recv_bytes net_recv_packets",
		InWindow: func(s *sample, _ float64) float64 { return float64(s.NetRecvBytes) }},
	{ID: NetSent, Key: "net_sent_bytes_total", Label: "Network out", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes sent.", Read: func(s *sample) float64 { return Value(s.NetSentBytesTotal) },
		Series: "net_sent_bytes_per_sec", Prometheus: "network_transmit_bytes_total", Placeholders: "net_sent_bytes net_sent_packets",
		InWindow: func(s *sample, _ float64) float64 { return float64(s.NetSentBytes) }},
	{ID: PacketsRecv, Key: "net_recv_packets_total", Label: "Packets in", Unit: Number, Kind: Counter, Scope: OfNodes,
		Help: "Packets that whole nodes received.", Read: func(s *sample) float64 { return Value(s.NetRecvPacketsTotal) },
		InWindow: func(s *sample, _ float64) float64 { return float64(s.NetRecvPackets) }},
	{ID: PacketsSent, Key: "net_sent_packets_total", Label: "Packets out", Unit: Number, Kind: Counter, Scope: OfNodes,
		Help: "Packets that whole nodes sent.", Read: func(s *sample) float64 { return Value(s.NetSentPacketsTotal) },
		InWindow: func(s *sample, _ float64) float64 { return float64(s.NetSentPackets) }},
	{ID: FabricRecv, Key: "ib_recv_bytes_total", Label: "Fabric in", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes received over InfiniBand, RoCE and Slingshot.", Count: func(c *counters) **uint64 { return &c.IBRecvBytesTotal },
		Series: "ib_recv_bytes_per_sec", Prometheus: "fabric_receive_bytes_total"},
	{ID: FabricSent, Key: "ib_sent_bytes_total", Label: "Fabric out", Unit: Bytes, Kind: Counter, Scope: OfNodes,
		Help: "What whole nodes sent over InfiniBand, RoCE and Slingshot.", Count: func(c *counters) **uint64 { return &c.IBSentBytesTotal },
		Series: "ib_sent_bytes_per_sec", Prometheus: "fabric_transmit_bytes_total"},
	{ID: FabricErrors, Key: "ib_errors_total", Label: "Fabric errors", Unit: Number, Kind: Counter, Scope: OfNodes,
		Help: "Errors on whole nodes' InfiniBand and RoCE ports.", Count: func(c *counters) **uint64 { return &c.IBErrorsTotal },
		Prometheus: "fabric_errors_total"},

	{ID: CPUEnergy, Key: "cpu_energy_joules", Label: "Nodes' CPU energy", Unit: Joules, Kind: Counter, Scope: OfNodes,
		Help: "Energy of whole nodes' CPU packages and DRAM.", Amount: func(c *counters) **float64 { return &c.CPUEnergyJoules },
		Series: "cpu_power_watts", Prometheus: "cpu_energy_joules_total", Compare: "cpu_energy_joules",
		InJob:     func(m *schema.Merged) *float64 { return m.CPUEnergyJoules },
		InStretch: func(s *schema.Stretch) *float64 { return s.CPUEnergyJoules }},
	{ID: DRAMEnergy, Key: "dram_energy_joules", Label: "Nodes' DRAM energy", Unit: Joules, Kind: Counter, Scope: OfNodes,
		Help: "DRAM's part of that energy.", Amount: func(c *counters) **float64 { return &c.DRAMEnergyJoules }},
	{ID: GPUEnergy, Key: "gpu_energy_joules", Label: "GPU energy", Unit: Joules, Kind: Counter, Scope: OfJob,
		Help: "Energy of the job's GPUs.", Amount: func(c *counters) **float64 { return &c.GPUEnergyJoules },
		Prometheus: "gpu_energy_joules_total", Compare: "gpu_energy_joules",
		InJob:     func(m *schema.Merged) *float64 { return m.GPUEnergyJoules },
		InStretch: func(s *schema.Stretch) *float64 { return s.GPUEnergyJoules }},
	{ID: NodeEnergy, Key: "node_energy_joules", Label: "Nodes' energy", Unit: Joules, Kind: Counter, Scope: OfNodes,
		Help: "Energy of whole nodes, with their CPUs and GPUs.", Amount: func(c *counters) **float64 { return &c.NodeEnergyJoules },
		Series: "node_power_watts", Prometheus: "system_energy_joules_total"},
	{ID: AccelEnergy, Key: "node_accel_energy_joules", Label: "Nodes' accelerator energy", Unit: Joules, Kind: Counter, Scope: OfNodes,
		Help: "The part of whole nodes' energy that all their accelerators used.", Amount: func(c *counters) **float64 { return &c.NodeAccelEnergyJoules },
		Prometheus: "accelerator_energy_joules_total"},

	{ID: CPU, Key: "cpu_pct_sum", Label: "CPU use", Unit: Percent, Kind: Gauge, Scope: OfJob, Limit: CPUsAllowed,
		Help: "CPUs that the job kept busy in the last window.", Read: cpuPct,
		Series: "cpu_pct_sum", Prometheus: "cpus_busy", Placeholders: "cpu_pct_sum system_cpu_efficiency cpu_efficiency_pct"},
	{ID: CPUsAllowed, Key: "allowed_cpus", Label: "CPUs allowed", Unit: Number, Kind: Gauge, Scope: OfJob,
		Help: "CPUs that the job may use.", Read: func(s *sample) float64 { return when(len(s.AllowedCPUs) > 0, uint64(len(s.AllowedCPUs))) },
		Series: "cpus_allowed", Prometheus: "cpus_allowed", Placeholders: "allowed_cpus cpu_efficiency_pct"},
	{ID: MemWorking, Key: "mem_working_bytes", Label: "Memory peak", Unit: Bytes, Kind: Peak, Scope: OfJob, Limit: MemLimit,
		Help: "The job's memory without page cache.", Read: func(s *sample) float64 { return Value(s.MemWorkingBytes) },
		Series: "mem_working_bytes", Prometheus: "memory_working_bytes", Compare: "mem_working_peak_bytes_max_node",
		InJob:     func(m *schema.Merged) *float64 { return Float(m.MemWorkingPeakBytesMaxNode) },
		InStretch: func(s *schema.Stretch) *float64 { return Float(s.MemWorkingPeakBytesMaxNode) }},
	{ID: MemTotal, Key: "cgroup_mem_bytes", Label: "Memory, with cache", Unit: Bytes, Kind: Peak, Scope: OfJob, Limit: MemLimit,
		Help: "The job's memory with page cache, else its RSS.", Read: memory,
		Series: "mem_bytes", Prometheus: "memory_bytes", Compare: "mem_peak_bytes_max_node",
		InJob:     jobMemory,
		InStretch: func(s *schema.Stretch) *float64 { return Float(s.MemPeakBytesMaxNode) }},
	{ID: MemLimit, Key: "mem_limit_bytes", Label: "Memory limit", Unit: Bytes, Kind: Gauge, Scope: OfJob,
		Help: "The memory limit of the job's cgroup.", Read: func(s *sample) float64 { return Value(s.MemLimitBytes) },
		Series: "mem_limit_bytes", Prometheus: "memory_limit_bytes"},
	{ID: Swap, Key: "swap_bytes", Label: "Swap", Unit: Bytes, Kind: Peak, Scope: OfJob,
		Help: "The job's swap.", Read: swap,
		Series: "swap_bytes", Prometheus: "swap_bytes", Placeholders: "swap_bytes"},
	{ID: Processes, Key: "n_procs", Label: "Processes", Unit: Number, Kind: Gauge, Scope: OfJob,
		Help: "The job's processes.", Read: func(s *sample) float64 { return when(hasProcesses(s), s.NProcs) },
		Series: "n_procs", Prometheus: "processes", Placeholders: "n_procs rss_bytes_sum n_open_fds"},
	{ID: Threads, Key: "n_threads", Label: "Threads", Unit: Number, Kind: Gauge, Scope: OfJob,
		Help: "The job's threads.", Read: func(s *sample) float64 { return when(hasProcesses(s), s.NThreads) },
		Series: "n_threads", Prometheus: "threads", Placeholders: "n_threads"},
	{ID: GPUPowerSum, Label: "Power of all GPUs", Unit: Watts, Kind: Gauge, Scope: OfJob,
		Help: "Power of the job's GPUs.", Read: gpuPower,
		Series: "gpu_power_watts"},

	{ID: GPUBusy, Key: "util_pct", Label: "GPU busy", Unit: Percent, Kind: Gauge, Scope: OfGPU,
		Help: "Time in which any kernel ran, however small.", GPU: func(g *schema.GPU) float64 { return Value(g.UtilPct) },
		Series: "util_pct", Prometheus: "gpu_busy_ratio", Compare: "gpu_util_pct_avg",
		InJob:     GPUBusyPct,
		InStretch: func(s *schema.Stretch) *float64 { return s.GPUUtilPctAvg }},
	{ID: GPUWork, Key: "sm_active_pct", Label: "GPU SMs active", Unit: Percent, Kind: Gauge, Scope: OfGPU,
		Help: "The share of SMs with work.", GPU: func(g *schema.GPU) float64 { return Value(g.SMActivePct) },
		Series: "sm_active_pct", Prometheus: "gpu_sm_active_ratio", Compare: "gpu_sm_active_pct_avg",
		InJob:     GPUWorkPct,
		InStretch: func(s *schema.Stretch) *float64 { return s.GPUSMActivePctAvg }},
	{ID: GPUMemory, Key: "mem_used_bytes", Label: "GPU memory peak", Unit: Bytes, Kind: Peak, Scope: OfGPU, Limit: GPUMemorySize,
		Help: "GPU memory in use.", GPU: func(g *schema.GPU) float64 { return Value(g.MemUsedBytes) },
		Series: "mem_used_bytes", Prometheus: "gpu_memory_used_bytes", Compare: "gpu_mem_used_peak_bytes",
		InJob:     jobGPUMemory,
		InStretch: func(s *schema.Stretch) *float64 { return Float(s.GPUMemUsedPeakBytes) }},
	{ID: GPUMemorySize, Key: "mem_total_bytes", Label: "GPU memory size", Unit: Bytes, Kind: Gauge, Scope: OfGPU,
		Help: "The GPU's memory.", GPU: func(g *schema.GPU) float64 { return Value(g.MemTotalBytes) },
		Series: "mem_total_bytes", Prometheus: "gpu_memory_size_bytes"},
	{ID: GPUMemoryBusy, Key: "mem_busy_pct", Label: "GPU memory busy", Unit: Percent, Kind: Gauge, Scope: OfGPU,
		Help: "Time in which memory was read or written.", GPU: func(g *schema.GPU) float64 { return Value(g.MemBusyPct) },
		Prometheus: "gpu_memory_busy_ratio"},
	{ID: GPUOccupancy, Key: "sm_occupancy_pct", Label: "GPU occupancy", Unit: Percent, Kind: Gauge, Scope: OfGPU,
		Help: "Resident warps, as a share of the most that fit.", GPU: func(g *schema.GPU) float64 { return Value(g.SMOccupancyPct) },
		Prometheus: "gpu_sm_occupancy_ratio"},
	{ID: GPUTensor, Key: "tensor_active_pct", Label: "Tensor cores active", Unit: Percent, Kind: Gauge, Scope: OfGPU,
		Help: "Time in which the tensor cores worked.", GPU: func(g *schema.GPU) float64 { return Value(g.TensorActivePct) },
		Series: "tensor_active_pct", Prometheus: "gpu_tensor_active_ratio"},
	{ID: GPUBandwidth, Key: "dram_active_pct", Label: "GPU bandwidth used", Unit: Percent, Kind: Gauge, Scope: OfGPU,
		Help: "Use of the memory's bandwidth.", GPU: func(g *schema.GPU) float64 { return Value(g.DRAMActivePct) },
		Series: "dram_active_pct", Prometheus: "gpu_dram_active_ratio"},
	{ID: GPUClock, Key: "sm_clock_mhz", Label: "GPU clock", Unit: Megahertz, Kind: Gauge, Scope: OfGPU,
		Help: "The SMs' clock.", GPU: func(g *schema.GPU) float64 { return Value(g.SMClockMHz) },
		Prometheus: "gpu_sm_clock_hertz"},
	{ID: GPUTemperature, Key: "temp_c", Label: "GPU temperature", Unit: Celsius, Kind: Peak, Scope: OfGPU,
		Help: "The chip's temperature.", GPU: func(g *schema.GPU) float64 { return Value(g.TempC) },
		Series: "temp_c", Prometheus: "gpu_temperature_celsius"},
	{ID: GPUMemoryTemperature, Key: "mem_temp_c", Label: "GPU memory temperature", Unit: Celsius, Kind: Peak, Scope: OfGPU,
		Help: "The memory's temperature.", GPU: func(g *schema.GPU) float64 { return Value(g.MemTempC) },
		Prometheus: "gpu_memory_temperature_celsius"},
	{ID: GPUPower, Key: "power_watts", Label: "GPU power", Unit: Watts, Kind: Gauge, Scope: OfGPU, Limit: GPUPowerLimit,
		Help: "The card's power.", GPU: func(g *schema.GPU) float64 { return Value(g.PowerWatts) },
		Series: "power_watts", Prometheus: "gpu_power_watts"},
	{ID: GPUPowerLimit, Key: "power_limit_watts", Label: "GPU power limit", Unit: Watts, Kind: Gauge, Scope: OfGPU,
		Help: "The power limit that is enforced.", GPU: func(g *schema.GPU) float64 { return Value(g.PowerLimitWatts) },
		Prometheus: "gpu_power_limit_watts"},
	{ID: GPUCardEnergy, Key: "energy_joules", Label: "Card energy", Unit: Joules, Kind: Counter, Scope: OfGPU,
		Help: "The card's energy.", GPU: func(g *schema.GPU) float64 { return Value(g.EnergyJoules) },
		Prometheus: "gpu_energy_joules_total"},
	{ID: NVLinkRecv, Key: "nvlink_recv_bytes_per_sec", Label: "NVLink in", Unit: BytesPerSecond, Kind: Gauge, Scope: OfGPU,
		Help: "Traffic received over NVLink.", GPU: func(g *schema.GPU) float64 { return Value(g.NVLinkRecvBytesPerSec) },
		Prometheus: "gpu_nvlink_receive_bytes_per_second"},
	{ID: NVLinkSent, Key: "nvlink_sent_bytes_per_sec", Label: "NVLink out", Unit: BytesPerSecond, Kind: Gauge, Scope: OfGPU,
		Help: "Traffic sent over NVLink.", GPU: func(g *schema.GPU) float64 { return Value(g.NVLinkSentBytesPerSec) },
		Prometheus: "gpu_nvlink_transmit_bytes_per_second"},
	{ID: PCIeRecv, Key: "pcie_recv_bytes_per_sec", Label: "PCIe in", Unit: BytesPerSecond, Kind: Gauge, Scope: OfGPU,
		Help: "Traffic received over PCIe.", GPU: func(g *schema.GPU) float64 { return Value(g.PCIeRecvBytesPerSec) },
		Prometheus: "gpu_pcie_receive_bytes_per_second"},
	{ID: PCIeSent, Key: "pcie_sent_bytes_per_sec", Label: "PCIe out", Unit: BytesPerSecond, Kind: Gauge, Scope: OfGPU,
		Help: "Traffic sent over PCIe.", GPU: func(g *schema.GPU) float64 { return Value(g.PCIeSentBytesPerSec) },
		Prometheus: "gpu_pcie_transmit_bytes_per_second"},

	{ID: HostUser, Key: "node_cpu_user_pct", Label: "Node user", Unit: Percent, Kind: Gauge, Scope: OfHost,
		Help: hostCPUHelp, Read: func(s *sample) float64 { return Value(s.NodeCPUUserPct) },
		Prometheus: "host_cpu_ratio", Mode: "user"},
	{ID: HostSystem, Key: "node_cpu_system_pct", Label: "Node system", Unit: Percent, Kind: Gauge, Scope: OfHost,
		Help: hostCPUHelp, Read: func(s *sample) float64 { return Value(s.NodeCPUSystemPct) },
		Prometheus: "host_cpu_ratio", Mode: "system"},
	{ID: IOWait, Key: "node_cpu_iowait_pct", Label: "Node iowait", Unit: Percent, Kind: Gauge, Scope: OfHost,
		Help: hostCPUHelp, Read: func(s *sample) float64 { return Value(s.NodeCPUIOWaitPct) },
		Prometheus: "host_cpu_ratio", Mode: "iowait"},
	{ID: Steal, Key: "node_cpu_steal_pct", Label: "Node steal", Unit: Percent, Kind: Gauge, Scope: OfHost,
		Help: hostCPUHelp, Read: func(s *sample) float64 { return Value(s.NodeCPUStealPct) },
		Prometheus: "host_cpu_ratio", Mode: "steal"},
	{ID: Load, Key: "node_load1", Label: "Load", Unit: Number, Kind: Gauge, Scope: OfHost,
		Help: "The whole node's load average over one minute.", Read: func(s *sample) float64 { return Value(s.NodeLoad1) },
		Prometheus: "host_load1"},
	{ID: HostMemUsed, Key: "node_mem_used_bytes", Label: "Node memory used", Unit: Bytes, Kind: Peak, Scope: OfHost,
		Help: "The whole node's memory that is not available to new work.", Read: func(s *sample) float64 { return Value(s.NodeMemUsedBytes) },
		Prometheus: "host_memory_used_bytes"},
	{ID: HostMemSize, Key: "node_mem_total_bytes", Label: "Node memory", Unit: Bytes, Kind: Gauge, Scope: OfHost,
		Help: "The whole node's memory.", Read: func(s *sample) float64 { return Value(s.NodeMemTotalBytes) },
		Prometheus: "host_memory_size_bytes"},
	{ID: CPUTemperature, Key: "cpu_temp_c", Label: "CPU temperature", Unit: Celsius, Kind: Peak, Scope: OfHost,
		Help: "The hottest CPU package.", Read: func(s *sample) float64 { return Value(s.CPUTempC) },
		Prometheus: "host_cpu_temperature_celsius"},

	{ID: Disk, Key: "used_pct", Label: "File system used", Unit: Percent, Kind: Peak, Scope: OfHost,
		Help: "How full each of the job's file systems is."},
	{ID: Core, Key: "system_percpu_pct", Label: "Use of each CPU", Unit: Percent, Kind: Gauge, Scope: OfHost,
		Help: "Use of each CPU that the job may use."},
	{ID: App, Key: "series", Label: "Application", Unit: Number, Kind: Gauge, Scope: OfJob,
		Help: "Each of the application's own metrics."},
}
