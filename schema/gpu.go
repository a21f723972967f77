package schema

// The reasons for which a GPU slows its clocks. Being idle is not one.
const (
	ThrottlePowerCap   = "power_cap" // held to its power limit, as a busy card often is
	ThrottleThermal    = "thermal"
	ThrottlePowerBrake = "power_brake"
	ThrottleHardware   = "hardware"
)

// The kinds of GPU memory that the host uses too.
const (
	GPUMemNUMA   = "numa"   // the GPU's own, which the kernel manages as a NUMA node, as on a GH200
	GPUMemShared = "shared" // one pool for CPU and GPU, as on an MI300A
)

// GPUIdentity names a GPU, or a part of one: a MIG instance, a partition or a die.
type GPUIdentity struct {
	// Such as "GPU-8f6c..." or "MIG-41b3...".
	UUID string `json:"uuid"`
	// The card's index in nvidia-smi, or the GPU's in ROCm, as the logger sees it. A device cgroup renumbers cards: key by uuid.
	Index int `json:"index"`
	// The model.
	Name string `json:"name"`
	// The card that a MIG instance, a partition or a die is part of.
	ParentUUID string `json:"parent_uuid,omitempty"`
	// How much of that card it is, from 0 to 1.
	CardShare float64 `json:"card_share,omitempty"`
	// "numa" if the host manages its memory, as on a GH200; "shared" if the CPU has the same memory and the same power reading, as on an MI300A.
	MemKind string `json:"mem_kind,omitempty"`
}

// GPU is one reading of one GPU. What the card or its driver cannot tell is left out.
type GPU struct {
	GPUIdentity
	// When it was read, in Unix seconds.
	T float64 `json:"t,omitempty"`
	// Time in which any kernel ran, however small. Absent for a MIG instance.
	UtilPct *float64 `json:"util_pct,omitempty"`
	// Memory in use. With a mem_kind, and for a partition, it is what processes have allocated on the GPU.
	MemUsedBytes *uint64 `json:"mem_used_bytes,omitempty"`
	// Its memory.
	MemTotalBytes *uint64 `json:"mem_total_bytes,omitempty"`
	// Time in which memory was read or written.
	MemBusyPct *float64 `json:"mem_busy_pct,omitempty"`
	// The SMs' clock.
	SMClockMHz *float64 `json:"sm_clock_mhz,omitempty"`
	// The chip's temperature, in degrees C. AMD's is that of the hottest spot.
	TempC *float64 `json:"temp_c,omitempty"`
	// The memory's temperature, in degrees C.
	MemTempC *float64 `json:"mem_temp_c,omitempty"`
	// The card's power. Of a card's parts, only the job's first has power and energy.
	PowerWatts *float64 `json:"power_watts,omitempty"`
	// The limit that is enforced.
	PowerLimitWatts *float64 `json:"power_limit_watts,omitempty"`
	// The card's energy since the segment began.
	EnergyJoules *float64 `json:"energy_joules,omitempty"`
	// "counter", or "power" where energy is added up from readings of power.
	EnergySource string `json:"energy_source,omitempty"`
	// Why its clocks are held down: "power_cap", "thermal", "power_brake" or "hardware".
	ThrottleReasons []string `json:"throttle_reasons,omitempty"`
	GPUWork
	// When a dcgm-exporter first gave these values of work, in Unix seconds. Samples repeat them until it refreshes them.
	WorkT float64 `json:"work_t,omitempty"`
}

// GPUWork says how hard a GPU worked, which util_pct does not.
type GPUWork struct {
	// The share of SMs with work, over time.
	SMActivePct *float64 `json:"sm_active_pct,omitempty"`
	// Resident warps, as a share of the most that fit.
	SMOccupancyPct *float64 `json:"sm_occupancy_pct,omitempty"`
	// Time in which the tensor cores worked.
	TensorActivePct *float64 `json:"tensor_active_pct,omitempty"`
	// Use of the memory's bandwidth.
	DRAMActivePct *float64 `json:"dram_active_pct,omitempty"`
	// Traffic received over NVLink.
	NVLinkRecvBytesPerSec *float64 `json:"nvlink_recv_bytes_per_sec,omitempty"`
	// Traffic sent over NVLink.
	NVLinkSentBytesPerSec *float64 `json:"nvlink_sent_bytes_per_sec,omitempty"`
	// Traffic received over PCIe.
	PCIeRecvBytesPerSec *float64 `json:"pcie_recv_bytes_per_sec,omitempty"`
	// Traffic sent over PCIe.
	PCIeSentBytesPerSec *float64 `json:"pcie_sent_bytes_per_sec,omitempty"`
	// Where these values come from: "gpm" or "dcgm-exporter".
	WorkSource string `json:"work_source,omitempty"`
}

// GPUHealthReport is the health of the job's GPUs. It is logged about every 30 s, and when it changes.
type GPUHealthReport struct {
	// "job_gpu_health".
	Event string `json:"event"`
	// When it was read, in Unix seconds.
	T float64 `json:"t"`
	// One for each GPU.
	GPUs []GPUHealth `json:"gpus"`
}

// GPUHealth is one GPU's health. Errors count from the start of the segment; in a summary, over its segments.
type GPUHealth struct {
	// As in gpus.
	UUID string `json:"uuid"`
	// True if the driver can no longer reach it.
	Lost bool `json:"lost,omitempty"`
	// Memory errors that ECC could not correct.
	ECCUncorrected *uint64 `json:"ecc_uncorrected,omitempty"`
	// PCIe packets that had to be sent again.
	PCIeReplays *uint64 `json:"pcie_replays,omitempty"`
	// Errors on its NVLinks, or on AMD's XGMI links.
	NVLinkErrors *uint64 `json:"nvlink_errors,omitempty"`
	// Memory pages retired in the card's life.
	RetiredPages *uint64 `json:"retired_pages,omitempty"`
	// Memory rows remapped in the card's life.
	RemappedRows *uint64 `json:"remapped_rows,omitempty"`
	// True if a remapping waits for a reset.
	RemapPending *bool `json:"remap_pending,omitempty"`
	// True if a remapping has failed.
	RemapFailed *bool `json:"remap_failed,omitempty"`
}

// XID is an error that the GPU driver reported.
type XID struct {
	// "job_gpu_xid".
	Event string `json:"event"`
	// When it was read, in Unix seconds.
	T float64 `json:"t"`
	// The GPU.
	UUID string `json:"uuid"`
	// NVIDIA's number for the error.
	XID uint64 `json:"xid"`
}

// GPUSummary is one GPU over the time that it was measured. Means are weighted by time.
type GPUSummary struct {
	// Its node.
	Hostname string `json:"hostname"`
	GPUIdentity
	// The time for which it had a reading.
	MeasuredSec float64 `json:"measured_sec"`
	// The mean of util_pct.
	UtilPctAvg *float64 `json:"util_pct_avg,omitempty"`
	// The highest util_pct.
	UtilPctPeak *float64 `json:"util_pct_peak,omitempty"`
	// The highest mem_used_bytes.
	MemUsedPeakBytes *uint64 `json:"mem_used_peak_bytes,omitempty"`
	// Its memory.
	MemTotalBytes *uint64 `json:"mem_total_bytes,omitempty"`
	// The mean of mem_busy_pct.
	MemBusyPctAvg *float64 `json:"mem_busy_pct_avg,omitempty"`
	// The mean of sm_clock_mhz.
	SMClockMHzAvg *float64 `json:"sm_clock_mhz_avg,omitempty"`
	// The highest temp_c.
	TempCPeak *float64 `json:"temp_c_peak,omitempty"`
	// The highest mem_temp_c.
	MemTempCPeak *float64 `json:"mem_temp_c_peak,omitempty"`
	// The mean of power_watts.
	PowerWattsAvg *float64 `json:"power_watts_avg,omitempty"`
	// The highest power_watts.
	PowerWattsPeak *float64 `json:"power_watts_peak,omitempty"`
	// The highest power_limit_watts.
	PowerLimitWatts *float64 `json:"power_limit_watts,omitempty"`
	// Its energy.
	EnergyJoules *float64 `json:"energy_joules,omitempty"`
	// Time with any throttle reason. Absent if there was none.
	ThrottledSec *float64 `json:"throttled_sec,omitempty"`
	// Every reason that was seen.
	ThrottleReasons []string `json:"throttle_reasons,omitempty"`
	// The mean of sm_active_pct.
	SMActivePctAvg *float64 `json:"sm_active_pct_avg,omitempty"`
	// The mean of sm_occupancy_pct.
	SMOccupancyPctAvg *float64 `json:"sm_occupancy_pct_avg,omitempty"`
	// The mean of tensor_active_pct.
	TensorActivePctAvg *float64 `json:"tensor_active_pct_avg,omitempty"`
	// The mean of dram_active_pct.
	DRAMActivePctAvg *float64 `json:"dram_active_pct_avg,omitempty"`
	// The mean of nvlink_recv_bytes_per_sec.
	NVLinkRecvBytesPerSecAvg *float64 `json:"nvlink_recv_bytes_per_sec_avg,omitempty"`
	// The mean of nvlink_sent_bytes_per_sec.
	NVLinkSentBytesPerSecAvg *float64 `json:"nvlink_sent_bytes_per_sec_avg,omitempty"`
	// The mean of pcie_recv_bytes_per_sec.
	PCIeRecvBytesPerSecAvg *float64 `json:"pcie_recv_bytes_per_sec_avg,omitempty"`
	// The mean of pcie_sent_bytes_per_sec.
	PCIeSentBytesPerSecAvg *float64 `json:"pcie_sent_bytes_per_sec_avg,omitempty"`
	// As in its last reading.
	WorkSource string `json:"work_source,omitempty"`
	// Its last known health.
	Health *GPUHealth `json:"health,omitempty"`
	// The XID errors that it reported, each number once.
	XIDs []uint64 `json:"xids,omitempty"`
}
