package logfile

import (
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// GPUs is [figures.GPUs] for what is written out: one of logger-rs's has the UUID and the name "unknown".
func GPUs(s *schema.Sample) []schema.GPU {
	if len(s.GPUs) > 0 || !metric.Inherited(s) {
		return s.GPUs
	}
	gpus := metric.GPUs(s)
	for i := range gpus {
		gpus[i].UUID, gpus[i].Name = schema.Unknown, schema.Unknown
	}
	return gpus
}
