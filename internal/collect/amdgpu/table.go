package amdgpu

import (
	"encoding/binary"
	"fmt"
)

// The file gpu_metrics is a C structure in which the firmware gives most readings at once. The
// layouts are those of gpu_metrics_v1_N in the kernel's kgd_pp_interface.h.

// A field is a member of that structure. Its value is the id that it has in revision 1.9.
type field int

const (
	hotspotC      field = 0
	memC          field = 1
	socketWatts   field = 3
	gfxActivity   field = 4
	umcActivity   field = 5
	energyCounter field = 7 // in 2^-16 J
	// A count of the firmware's cycles, and five counts of those in which it throttled.
	cycles, prochotCycles, powerCycles, socketHeatCycles, regulatorHeatCycles, memoryHeatCycles field = 9, 10, 11, 12, 13, 14

	replayCount field = 25
	gfxClock    field = 33
	xccBusy     field = 40 // the first of an array, with an element for each chiplet
	// throttleBits is only in revision 1.3.
	throttleBits field = 41
	// notInTable has a place in no revision.
	notInTable field = 42
)

const fields = notInTable + 1

// place is where a field is. Its zero value is nowhere.
type place struct{ offset, size int }

type layout struct {
	places [fields]place
	// partitionBytes is the distance between two partitions' xccBusy. It is 0 if they share one array.
	partitionBytes int
}

// table is one reading of gpu_metrics. Its zero value has no field.
type table struct {
	layout
	data     []byte
	revision string
}

// parseTable keeps data. It reports false for a revision that it does not know.
func parseTable(data []byte) (t table, known bool) {
	const header = 4 // the size, and two numbers of the revision
	if len(data) < header {
		return table{revision: "unknown"}, false
	}
	t = table{data: data[:min(len(data), int(binary.LittleEndian.Uint16(data)))], revision: fmt.Sprintf("%d.%d", data[2], data[3])}
	switch format, content := data[2], int(data[3]); {
	case format != 1 || content < 1 || content > 9:
		return t, false
	case content == 9:
		t.layout = taggedLayout(t.data)
	default:
		t.layout = fixedLayout(content)
	}
	return t, true
}

func fixedLayout(revision int) (l layout) {
	if revision <= 3 {
		l.places = [fields]place{
			hotspotC: {6, 2}, memC: {8, 2}, gfxActivity: {16, 2}, umcActivity: {18, 2}, socketWatts: {22, 2}, energyCounter: {24, 8}, gfxClock: {54, 2},
		}
		if revision == 3 {
			l.places[throttleBits] = place{112, 8}
		}
		return l
	}
	at := [...]struct{ energy, cycles, replays, clock, partitions, partitionBytes int }{
		4: {24, 0, 88, 240, 0, 0},
		5: {88, 0, 152, 312, 0, 0},
		6: {16, 32, 104, 264, 312, 168},
		7: {24, 40, 112, 296, 344, 232},
		8: {24, 40, 112, 296, 344, 440},
	}[revision]
	l.places = [fields]place{
		hotspotC: {4, 2}, memC: {6, 2}, socketWatts: {10, 2}, gfxActivity: {12, 2}, umcActivity: {14, 2},
		energyCounter: {at.energy, 8}, replayCount: {at.replays, 8}, gfxClock: {at.clock, 2},
	}
	if at.cycles > 0 {
		for f := cycles; f <= memoryHeatCycles; f++ {
			l.places[f] = place{at.cycles + 4*int(f-cycles), 4}
		}
		l.places[xccBusy], l.partitionBytes = place{at.partitions, 4}, at.partitionBytes
	}
	return l
}

// taggedLayout walks revision 1.9. After a count, each field has a tag of 8 bytes with its type, its id
// and its number of elements, and then the elements, with no padding.
func taggedLayout(data []byte) (l layout) {
	const first, tagBytes, types = 8, 8, 8
	for at := first; at+tagBytes <= len(data); {
		tag := binary.LittleEndian.Uint64(data[at:])
		kind, id, elements := tag>>20&0xf, field(tag>>10&0x3ff), int(tag&0x3ff)
		if kind >= types || elements == 0 {
			break
		}
		size := 1 << (kind / 2) // u8, s8, u16, s16 and so on
		if at += tagBytes; id <= xccBusy {
			l.places[id] = place{at, size}
		}
		at += size * elements
	}
	return l
}

func (t *table) get(f field) (uint64, bool) { return t.at(t.places[f]) }

// at reports false for a field that is missing, or that the driver left as all ones.
func (t *table) at(p place) (uint64, bool) {
	if p.size == 0 || p.offset+p.size > len(t.data) {
		return 0, false
	}
	var wide [8]byte
	copy(wide[:], t.data[p.offset:p.offset+p.size])
	n := binary.LittleEndian.Uint64(wide[:])
	return n, n != 1<<(8*p.size)-1
}

// partitionBusy returns the mean busy share of a partition's chiplets.
func (t *table) partitionBusy(partition, chiplets int) (pct float64, ok bool) {
	p := t.places[xccBusy]
	if p.offset += partition * t.partitionBytes; t.partitionBytes == 0 {
		p.offset += partition * chiplets * p.size
	}
	for range chiplets {
		busy, ok := t.at(p)
		if !ok || busy > 100 {
			return 0, false
		}
		pct, p.offset = pct+float64(busy)/float64(chiplets), p.offset+p.size
	}
	return pct, chiplets > 0
}
