package record

import "github.com/jobmon/jobmon/schema"

// GPUs returns a sample's GPUs. A sample of logger-rs's has only the gpu_*
// arrays: its GPUs have the UUID "unknown", and are told apart by index.
func GPUs(s *schema.Sample) []schema.GPU {
	if len(s.GPUs) > 0 || s.ElapsedSec != nil {
		return s.GPUs
	}
	var gpus []schema.GPU
	for i := range s.GPUUtilization {
		gpu := schema.GPU{
			GPUIdentity: schema.GPUIdentity{UUID: schema.Unknown, Index: i, Name: schema.Unknown},
			UtilPct:     &s.GPUUtilization[i], TempC: element(s.GPUTemperature, i),
			MemUsedBytes: element(s.GPUMemoryUsed, i), MemTotalBytes: element(s.GPUMemoryTotal, i),
		}
		if index := element(s.GPUIndices, i); index != nil {
			gpu.Index = *index
		}
		if available := element(s.GPUPowerAvailable, i); available == nil || *available {
			gpu.PowerWatts = element(s.GPUPower, i)
		}
		gpus = append(gpus, gpu)
	}
	return gpus
}

func element[T any](list []T, i int) *T {
	if i >= len(list) {
		return nil
	}
	return &list[i]
}
