package timeline

import "github.com/jobmon/jobmon/internal/metric"

// Metric is an id in the table.
type Metric = metric.ID

// The metrics that the views draw.
const (
	CPU          = metric.CPU
	CPUUser      = metric.CPUUser
	CPUSystem    = metric.CPUSystem
	IOWait       = metric.IOWait
	Steal        = metric.Steal
	MemWorking   = metric.MemWorking
	MemTotal     = metric.MemTotal
	Disk         = metric.Disk
	StorageRead  = metric.StorageRead
	StorageWrite = metric.StorageWrite
	CallRead     = metric.CallRead
	CallWrite    = metric.CallWrite
	SharedRead   = metric.SharedRead
	SharedWrite  = metric.SharedWrite
	NetRecv      = metric.NetRecv
	NetSent      = metric.NetSent
	FabricRecv   = metric.FabricRecv
	FabricSent   = metric.FabricSent
	GPUBusy      = metric.GPUBusy
	GPUWork      = metric.GPUWork
	GPUMemory    = metric.GPUMemory
	GPUPower     = metric.GPUPower
	Core         = metric.Core
	App          = metric.App
)

// Drawn returns the metrics that the report draws.
func Drawn() []metric.ID {
	return []metric.ID{metric.CPU, metric.CPUUser, metric.CPUSystem, metric.IOWait, metric.Steal, metric.MemWorking, metric.MemTotal, metric.Disk, metric.StorageRead, metric.StorageWrite, metric.CallRead, metric.CallWrite, metric.SharedRead, metric.SharedWrite, metric.NetRecv, metric.NetSent, metric.FabricRecv, metric.FabricSent, metric.GPUBusy, metric.GPUWork, metric.GPUMemory, metric.GPUPower, metric.Core, metric.App}
}
