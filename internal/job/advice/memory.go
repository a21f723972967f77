package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

const (
	// A request is this much more than the peak.
	headroom    = 1.25
	minHeadroom = 128 * mib
	// The system keeps the rest of a node's memory.
	bookableShare = 0.95
)

// peak is a node's working memory, or its total where the log cannot tell the cache apart.
func (n *node) peak() uint64 {
	if n.MemWorkingPeakBytes != nil {
		return *n.MemWorkingPeakBytes
	}
	return n.MemPeakBytes
}

// memoryPeak is the fullest node's, over every attempt; 0 if it was not measured.
func (j *job) memoryPeak() uint64 {
	if j.MemScope == "" {
		return 0
	}
	peak := opt.Value(j.MemWorkingPeakBytesMaxNode)
	for _, n := range j.nodes {
		peak = max(peak, n.peak(), opt.Value(n.MemWorkingBurstBytes))
	}
	return peak
}

func workingSize(j *job) float64 { return float64(j.memoryPeak() + opt.Value(j.SwapPeakBytesMaxNode)) }

// memorySize is all that the fullest node needs room for.
func memorySize(j *job) float64 { return workingSize(j) + float64(j.reusedBytes()) }

// limit is what a node may use; 0 if that is unknown.
func (j *job) limit(n *node) uint64 { return cmp.Or(opt.Value(n.MemLimitBytes), j.booked.memBytes) }

func withHeadroom(bytes float64) float64 { return max(bytes*headroom, bytes+minHeadroom) }

// memoryRequest turns what a node needs into the memory to request for each node. If the nodes' shares
// differ, it takes the highest need per CPU and multiplies it by the mean number of CPUs.
func (j *job) memoryRequest(need func(*node) float64) uint64 {
	if !j.uneven || j.booked.cpus == 0 {
		return RoundMemory(need(highest(j.nodes, need)))
	}
	perCPU := func(n *node) float64 { return need(n) / n.booked }
	return roundUp(perCPU(highest(j.nodes, perCPU)), 64*mib) * uint64(j.booked.cpus)
}

// formatMemory formats a result of memoryRequest.
func (j *job) formatMemory(bytes uint64) string {
	if j.uneven && j.booked.cpus > 0 {
		return human.Bytes(bytes/uint64(j.booked.cpus)) + " for each CPU"
	}
	return human.Bytes(bytes) + j.onEachNode()
}

// moreMemory asks for factor times what each node had, or as near to it as a node allows.
func (j *job) moreMemory(factor float64) (change request, message string) {
	if j.booked.memBytes == 0 {
		return request{}, "Run it with more memory, or make it hold less."
	}
	bytes := j.memoryRequest(func(n *node) float64 {
		if j.uneven {
			return factor * float64(j.limit(n))
		}
		return factor * float64(max(j.limit(n), j.booked.memBytes))
	})
	node := j.queue.MemPerNode
	if node == 0 {
		node = opt.Value(j.nodes[0].NodeMemTotalBytes)
	}
	if most := uint64(bookableShare*float64(node)) / (256 * mib) * (256 * mib); node > 0 && bytes > most {
		if bytes = most; most > 2*gib {
			bytes = most / gib * gib
		}
		if float64(bytes) < 1.05*float64(j.booked.memBytes) {
			return request{}, "These nodes have no more to give: use more nodes or a queue with larger ones, or make it hold less."
		}
	}
	return request{memBytes: bytes}, "Ask for " + j.formatMemory(bytes) + "."
}

// peakEvidence says how full a node was, and what that value includes.
func (j *job) peakEvidence(n *node, peak uint64) string {
	text := "working memory peaked at " + human.Bytes(peak)
	if n.MemWorkingPeakBytes == nil {
		text = "memory peaked at " + human.Bytes(peak)
	}
	if limit := j.limit(n); limit > 0 {
		text += fmt.Sprintf(", %s of %s", human.Percent(100*float64(peak)/float64(limit)), human.Bytes(limit))
	}
	if j.booked.nodes > 1 {
		text += ", on " + n.Hostname
	}
	if peak > n.peak() && slices.ContainsFunc(j.nodes, func(n *node) bool { return opt.Value(n.MemWorkingBurstBytes) == peak }) {
		text += ", in a burst between two samples"
	}
	if swap := opt.Value(j.SwapPeakBytesMaxNode); swap > 0 {
		text += ", with " + human.Bytes(swap) + " in swap"
	}
	if reused := j.reusedBytes(); reused > 0 {
		text += "; it also needs " + human.Bytes(reused) + " for files that it mapped or kept reading"
	}
	if n.MemWorkingPeakBytes == nil {
		text += " (page cache included: this log cannot tell it apart)"
	}
	return text
}
