package amd

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// members lists each revision of gpu_metrics as the kernel declares it: a member is its size in bytes, then
// "*" and a count for an array, then ":" and a name if a Card fills it. The offsets follow from C's rules, so
// they are a check on those that the reader has.
func members(revision int) string {
	const (
		early = "2 2:hotspot 2:mem 2*3 2:gfx 2:umc 2 2:watts 8:energy 8 2*7 2:clock 2*6 4 2*4 4*2 2*4"
		head  = "2:hotspot 2:mem 2 2:watts 2:gfx 2:umc "
		// The time, the cycles, and those throttled by PROCHOT, power, and the heat of socket, regulator and memory.
		counts = "8:energy 8 4:cycles 4:prochot 4:ppt 4:heat 4:zero 4:zero "
		links  = "4 2*4 4*2 8*3 8:replays 8 "
		clocks = "8 2*8:clock 2*4 2*4 2*4 2 2"
	)
	partitions := func(rest string) string { return strings.Repeat(" 8*0 4*8:busy "+rest, 8) + " 4" } // 8*0 aligns the structure
	return map[int]string{
		1: early,
		2: early + " 8",
		3: early + " 8 2*4 8:throttle",
		4: head + "2*4 8:energy 8 4:zero " + links + "8*16 " + clocks,
		5: head + "2*4 2*32 8:energy 8 4:zero " + links + "4*2 8*16 " + clocks,
		6: head + counts + links + "4*2 8*16 " + clocks + partitions("2*32 2*4 8*8"),
		7: head + "8 " + counts + links + "4*2 8*16 2*8 2 " + clocks + partitions("2*32 2*4 8*16"),
		8: head + "8 " + counts + links + "4*2 8*16 2*8 2 " + clocks + partitions("2*40 2*4 8*40"),
	}[revision]
}

// Table returns the card's gpu_metrics. As in the driver, what is not filled in is all ones.
func (c Card) Table() []byte {
	values := map[string]uint64{
		"hotspot": c.TempC, "mem": c.MemTempC, "gfx": c.Busy, "umc": c.MemBusy, "watts": c.Watts, "energy": c.Joules << 16, "clock": c.ClockMHz,
		"throttle": c.ThrottleBits, "cycles": c.Cycles, "prochot": 0, "ppt": c.PowerCycles, "heat": c.HeatCycles, "replays": c.Replays, "zero": 0,
	}
	data := []byte{0, 0, 1, byte(c.Revision)}
	put := func(size int, value uint64) {
		data = append(data, binary.LittleEndian.AppendUint64(nil, value)[:size]...)
	}
	const unfilled = 1<<64 - 1
	busy := func(partition, chiplet int) uint64 {
		if partition >= len(c.Partitions) || chiplet >= c.chiplets() {
			return unfilled
		}
		return c.Partitions[partition]
	}
	partition := 0
	for member := range strings.FieldsSeq(members(c.Revision)) {
		shape, name, _ := strings.Cut(member, ":")
		sizeText, countText, _ := strings.Cut(shape+"*1", "*")
		size, _ := strconv.Atoi(sizeText)
		count, _ := strconv.Atoi(strings.TrimSuffix(countText, "*1"))
		for len(data)%size != 0 {
			put(1, unfilled)
		}
		for i := range count {
			value, filled := values[name]
			if name == "busy" {
				value = busy(partition, i)
			} else if !filled {
				value = unfilled
			}
			put(size, value)
		}
		if name == "busy" {
			partition++
		}
	}
	if c.Revision >= 9 { // tagged values, by their ids
		tagged := []struct {
			id, size int
			name     string
		}{
			{0, 2, "hotspot"}, {1, 2, "mem"}, {2, 2, "zero"}, {3, 2, "watts"}, {4, 2, "gfx"}, {5, 2, "umc"}, {7, 8, "energy"}, {9, 4, "cycles"},
			{10, 4, "zero"}, {11, 4, "ppt"}, {12, 4, "heat"}, {900, 1, "zero"}, {25, 8, "replays"}, {33, 2, "clock"},
		}
		tag := func(id, size, count int) { put(8, uint64(map[int]int{1: 0, 2: 2, 4: 4, 8: 6}[size]<<20|id<<10|count)) }
		put(4, uint64(len(tagged)+1))
		for _, t := range tagged {
			tag(t.id, t.size, 1)
			put(t.size, values[t.name])
		}
		tag(40, 4, 8)
		for i := range 8 {
			put(4, busy(i/c.chiplets(), 0))
		}
	}
	for c.Revision < 9 && len(data)%8 != 0 {
		put(1, unfilled)
	}
	binary.LittleEndian.PutUint16(data, uint16(len(data)))
	return data
}
