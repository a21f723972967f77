package amdgpu

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A sensor is a value that the table may have, and that otherwise comes from the first of files that gives one.
type sensor struct {
	key         string
	field       field
	name        string // the field's, in the kernel
	least, most float64
	// perUnit is how many of the files' units make one of ours, which are also the table's.
	perUnit float64
	files   [2]string
}

// read takes one reading of g. It gets its card's power only if it represents the card.
func (r *Reader) read(g *gpu, representsCard bool) wire.GPU {
	c, out := r.refreshed(g.card), wire.GPU{GPUIdentity: g.identity}
	out.MemUsedBytes, out.MemTotalBytes = r.memory(g)
	if c.asleep { // as only an idle card is
		r.noteRaw("util_pct", "power/runtime_status", "suspended")
		out.UtilPct, out.MemBusyPct = new(0.0), new(0.0)
	} else {
		if g.partition < 0 {
			out.UtilPct = r.sense(c, sensor{"util_pct", gfxActivity, "average_gfx_activity", 0, 100, 1, [2]string{"gpu_busy_percent"}})
			out.MemBusyPct = r.sense(c, sensor{"mem_busy_pct", umcActivity, "average_umc_activity", 0, 100, 1, [2]string{"mem_busy_percent"}})
		} else {
			out.UtilPct = r.partitionBusy(g)
		}
		out.SMClockMHz = r.sense(c, sensor{"sm_clock_mhz", gfxClock, "current_gfxclk", 0, 1e4, 1e6, [2]string{"hwmon/freq1_input"}})
		// The driver numbers the sensors alike on every card: the edge, the junction and the memory.
		out.TempC = r.sense(c, sensor{"temp_c", hotspotC, "temperature_hotspot", 1, 200, 1e3, [2]string{"hwmon/temp2_input", "hwmon/temp1_input"}})
		out.MemTempC = r.sense(c, sensor{"mem_temp_c", memC, "temperature_mem", 1, 200, 1e3, [2]string{"hwmon/temp3_input"}})
		out.ThrottleReasons = r.throttling(c)
	}
	if representsCard {
		r.readPower(r.refreshed(g.powered), &out)
	}
	if out.MemUsedBytes == nil && out.UtilPct == nil && !c.exists() {
		c.close() // it can come back
		return wire.GPU{GPUIdentity: g.identity, Lost: true}
	}
	return out
}

// refreshed reads a card's table once in each reading, however many partitions it has.
func (r *Reader) refreshed(c *card) *card {
	if c.reading != r.readings {
		c.reading = r.readings
		c.refresh()
	}
	return c
}

func (r *Reader) readPower(c *card, out *wire.GPU) {
	if c.asleep {
		return
	}
	out.PowerWatts = r.sense(c, sensor{"power_watts", socketWatts, "socket_power", 1, 1e4, 1e6, [2]string{"hwmon/power1_average", "hwmon/power1_input"}})
	if r.request.Health || c.limitWatts == nil { // it seldom changes
		c.limitWatts = r.sense(c, sensor{"power_limit_watts", notInTable, "", 1, 1e4, 1e6, [2]string{"hwmon/power1_cap"}})
	}
	out.PowerLimitWatts = c.limitWatts
	if out.Millijoules = c.millijoules(); out.Millijoules == nil {
		r.gaps.Note(wire.EnergyCounter, r.whyNotInTable(c))
	} else if n, _ := c.table.get(energyCounter); r.request.Raw {
		r.noteRaw(wire.EnergyCounter, c.inTable("energy_accumulator"), fmt.Sprint(n))
	}
}

// sense returns nil if the card gives no plausible value. For raw readings it asks the files too.
func (r *Reader) sense(c *card, s sensor) (value *float64) {
	take := func(x float64) {
		if value == nil && x >= s.least && x <= s.most {
			value = new(metric.Round(x, 1))
		}
	}
	if n, ok := c.table.get(s.field); ok {
		if take(float64(n)); r.request.Raw {
			r.noteRaw(s.key, c.inTable(s.name), fmt.Sprint(n))
		}
	}
	var why error
	for i, name := range s.files {
		if name == "" || value != nil && !r.request.Raw {
			break
		}
		n, ok, err := r.number(c, s.key, name)
		if ok {
			take(float64(n) / s.perUnit)
			break
		} else if i == 0 {
			why = err
		}
	}
	if value == nil {
		r.gaps.Note(s.key, explain(why))
	}
	return value
}

func (r *Reader) number(c *card, key, name string) (n uint64, ok bool, err error) {
	text, err := c.read(name, &r.buffer)
	if n, ok = kernelfile.Uint(text); ok && r.request.Raw {
		r.noteRaw(key, name, fmt.Sprint(n))
	}
	return n, ok, err
}

func (c *card) inTable(name string) string { return "gpu_metrics " + c.table.revision + " " + name }

func (r *Reader) whyNotInTable(c *card) string {
	if c.tableErr != nil {
		return explain(c.tableErr)
	}
	return "not supported"
}

func (r *Reader) partitionBusy(g *gpu) *float64 {
	r.gaps.Note("mem_busy_pct", "a partition has none")
	pct, ok := g.card.table.partitionBusy(g.partition, g.chiplets)
	if !ok {
		r.gaps.Note("a partition's util_pct", r.whyNotInTable(g.card))
		return nil
	}
	r.noteRaw("util_pct", g.card.inTable("gfx_busy_inst"), strconv.FormatFloat(pct, 'g', 4, 64))
	return new(metric.Round(pct, 1))
}

func (r *Reader) throttling(c *card) []string {
	const gfx10 = 100000 // some Radeons always claim to be too hot
	bits, hasBits := c.table.get(throttleBits)
	_, hasCounts := c.table.get(cycles)
	if !hasBits && !hasCounts || c.gfxVersion >= gfx10 {
		r.gaps.Note("throttle_reasons", r.whyNotInTable(c))
		return nil
	}
	if hasBits && r.request.Raw {
		r.noteRaw("throttle_reasons", c.inTable("indep_throttle_status"), fmt.Sprintf("%#x", bits))
	}
	return c.throttled
}

// memory goes by the processes for a partition, since the card's files are of all of them, and where the
// GPU has no memory of its own.
func (r *Reader) memory(g *gpu) (used, total *uint64) {
	if g.partition >= 0 || g.identity.MemKind == schema.GPUMemShared {
		if g.memBytes > 0 {
			total = new(g.memBytes)
			r.noteRaw("mem_total_bytes", "kfd mem_banks/0 size_in_bytes", strconv.FormatUint(g.memBytes, 10))
		}
		return r.allocated(g), total
	}
	read := func(key, name string) *uint64 {
		n, ok, err := r.number(g.card, key, name)
		if !ok {
			r.gaps.Note(key, explain(err))
			return nil
		}
		return &n
	}
	if g.card.memBytes == nil {
		g.card.memBytes = read("mem_total_bytes", "mem_info_vram_total")
	}
	return read("mem_used_bytes", "mem_info_vram_used"), g.card.memBytes
}

// allocated adds up what every process has allocated on g.
func (r *Reader) allocated(g *gpu) *uint64 {
	dir := filepath.Join(r.root, processesDir)
	processes, err := os.ReadDir(dir)
	var sum uint64
	for _, p := range processes {
		text, readErr := r.buffer.ReadPath(dir + "/" + p.Name() + "/vram_" + g.kfdID)
		if os.IsPermission(readErr) { // any other error is of a process that has ended, or does not have this GPU
			err = readErr
		}
		n, _ := kernelfile.Uint(text)
		sum += n
	}
	if err != nil || !g.card.exists() {
		r.gaps.Note("mem_used_bytes", explain(err))
		return nil
	}
	r.noteRaw("mem_used_bytes", "kfd proc/*/vram_"+g.kfdID, strconv.FormatUint(sum, 10))
	return &sum
}
