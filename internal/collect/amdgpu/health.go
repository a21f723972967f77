package amdgpu

import (
	"bytes"
	"os"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/schema"
)

// errorCount is that of one block of a card, such as its memory controller.
type errorCount struct{ uncorrected, corrected uint64 }

// health returns a card's error counts only for the GPU that represents its sensors.
func (r *Reader) health(g *gpu, representsCard bool) schema.GPUHealth {
	h, c := schema.GPUHealth{UUID: g.identity.UUID, Lost: g.wasLost}, g.card
	if !representsCard || g.wasLost || c.asleep {
		return h
	}
	r.countErrors(c)
	for name, count := range c.errors {
		if strings.Contains(name, "xgmi") { // the links between cards
			h.NVLinkErrors = opt.Sum(h.NVLinkErrors, new(count.uncorrected+count.corrected))
		} else {
			h.ECCUncorrected = opt.Sum(h.ECCUncorrected, new(count.uncorrected))
		}
	}
	if h.ECCUncorrected == nil {
		r.gaps.Note("ecc_uncorrected", "not supported")
	}
	if n, ok := c.table.get(replayCount); ok {
		h.PCIeReplays = &n
	} else if n, ok, err := r.number(c, "pcie_replays", "pcie_replay_count"); ok {
		h.PCIeReplays = &n
	} else {
		r.gaps.Note("pcie_replays", explain(err))
	}
	if pages, err := r.buffer.ReadPath(c.dir + "/ras/gpu_vram_bad_pages"); err == nil {
		h.RetiredPages = new(uint64(bytes.Count(pages, []byte("\n"))))
	} else {
		r.gaps.Note("retired_pages", explain(err))
	}
	return h
}

// countErrors follows the blocks that answered first, and keeps the last count of one that stops answering.
// Otherwise the sum would jump, which would look like new errors.
func (r *Reader) countErrors(c *card) {
	first := len(c.errors) == 0
	if first {
		c.errors = map[string]errorCount{}
		entries, _ := os.ReadDir(c.dir + "/ras") // a card with no ECC has none
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, "_err_count") || strings.HasPrefix(name, "aca_") {
				c.errors[name] = errorCount{}
			}
		}
	}
	for name := range c.errors {
		text, _ := r.buffer.ReadPath(c.dir + "/ras/" + name) // it may also hold a sentence, during a reset
		corrected, _ := kernelfile.Keyed(text, "ce:")
		if uncorrected, ok := kernelfile.Keyed(text, "ue:"); ok {
			c.errors[name] = errorCount{uncorrected, corrected}
		} else if first {
			delete(c.errors, name)
		}
	}
}
