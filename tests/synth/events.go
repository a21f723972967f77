package synth

import (
	"cmp"
	"math"
	"time"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// slowEvents closes the window of the bulky events.
func (n *node) slowEvents(at time.Duration, l Load) []any {
	last, t := n.slow, n.unix(at)
	n.slow = window{from: at}
	if !n.WholeNode || at == last.from {
		return nil
	}
	const diskBytes = 400 << 30
	records := []any{
		&schema.Programs{Event: schema.EventPrograms, T: t, DtSec: (at - last.from).Seconds(), Programs: []schema.Program{
			{
				Name: cmp.Or(l.Program, "python3"), CPUSec: metric.Round(last.cpuSec*0.99, 2),
				RSSPeakBytes: pages(l.Memory * float64(n.MemBytes)), ProcsPeak: 3, ThreadsPeak: uint64(n.CPUs + 2),
			},
			{Name: "bash", CPUSec: metric.Round(last.cpuSec*0.001, 2), RSSPeakBytes: 4 << 20, ProcsPeak: 1, ThreadsPeak: 1},
		}},
		&schema.Disk{Event: schema.EventDisk, T: t, Filesystems: []schema.Filesystem{{
			Path: "/scratch/job", Uses: []string{"workdir", "output"}, TotalBytes: diskBytes,
			AvailableBytes: pages((1 - l.DiskUsed) * diskBytes), UsedPct: metric.Round(100*l.DiskUsed, 1),
		}}},
		&schema.Fabric{Event: schema.EventFabric, T: t, Ports: []schema.FabricPort{
			{Name: "mlx5_0:1", State: "ACTIVE", LinkLayer: "InfiniBand", RateGbitPerSec: new(200.0)},
		}},
	}
	if n.GPUs > 0 {
		health := &schema.GPUHealthReport{Event: schema.EventGPUHealth, T: t}
		for i := range n.GPUs {
			health.GPUs = append(health.GPUs, schema.GPUHealth{
				UUID: GPUUUID(n.rank, i), ECCUncorrected: new(uint64(0)), PCIeReplays: new(uint64(0)), NVLinkErrors: new(uint64(0)),
				RemappedRows: new(uint64(0)), RemapPending: new(false), RemapFailed: new(false),
			})
		}
		records = append(records, health)
	}
	return records
}

// scrape reads a made-up inference server, with vLLM's names.
func (n *node) scrape(at time.Duration, l Load) *schema.Scrape {
	n.totals.requests += l.Requests * n.Interval.Seconds()
	done := math.Floor(n.totals.requests)
	series := func(name, kind string) schema.SeriesIdentity {
		return schema.SeriesIdentity{Name: name, Type: kind, Labels: map[string]string{"model_name": "demo-8b"}}
	}
	latency := schema.ScrapedSeries{
		SeriesIdentity: series("vllm:e2e_request_latency_seconds", schema.MetricHistogram),
		Count:          &done, Sum: new(metric.Round(done*1.3, 3)), Bounds: []float64{0.5, 1, 2.5, 5, 10},
	}
	for _, share := range []float64{0.1, 0.45, 0.9, 0.985, 1} {
		latency.Buckets = append(latency.Buckets, math.Floor(done*share))
	}
	return &schema.Scrape{Event: schema.EventApp, T: n.unix(at), Series: []schema.ScrapedSeries{
		{SeriesIdentity: series("vllm:request_success_total", schema.MetricCounter), Value: &done},
		{SeriesIdentity: series("vllm:generation_tokens_total", schema.MetricCounter), Value: new(math.Floor(n.totals.requests * 212))},
		{SeriesIdentity: series("vllm:num_requests_running", schema.MetricGauge), Value: new(math.Round(l.Requests * 1.3))},
		latency,
	}}
}
