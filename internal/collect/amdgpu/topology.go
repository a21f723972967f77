package amdgpu

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	nodesDir     = "sys/class/kfd/kfd/topology/nodes"
	processesDir = "sys/class/kfd/kfd/proc"
	drmDir       = "sys/class/drm"
)

// The PCI ids of the models that are read in a way of their own.
const mi250X, mi250, mi300A = 0x7408, 0x740c, 0x74a0

// gpu is what ROCm numbers: a card, a die of one, or a partition.
type gpu struct {
	gpumask.Unit
	identity schema.GPUIdentity
	kfdID    string
	// card has its sensors, and powered has its power. They differ for the second of two dies.
	card, powered *card
	// partition is -1 for a card that is not divided.
	partition, chiplets int
	memBytes            uint64

	chosen, wasLost bool
}

// Present reports whether the node has an AMD GPU, even one that this process may not use.
func Present(sysroot string) bool {
	gpus, hidden := listNodes(filepath.Join("/", sysroot))
	return len(gpus) > 0 || hidden
}

// kfdNode is a GPU in the topology of the kernel's compute driver.
type kfdNode struct {
	dir        string
	properties []byte
}

func (n kfdNode) get(name string) uint64 {
	value, _ := kernelfile.Keyed(n.properties, name) // an older kernel lacks some
	return value
}

// bus returns the PCI address. A partition has its number in the place of the function.
func (n kfdNode) bus() string {
	at := n.get("location_id")
	return fmt.Sprintf("%04x:%02x:%02x.%d", n.get("domain"), at>>8, at>>3&0x1f, at&7)
}

// listNodes returns the GPUs in order of their numbers. A device cgroup makes the files of those that it
// hides unreadable.
func listNodes(root string) (gpus []kfdNode, hidden bool) {
	entries, _ := os.ReadDir(filepath.Join(root, nodesDir)) // without the driver there are none
	sorting.Stable(entries, func(a, b os.DirEntry) int {
		return cmp.Or(cmp.Compare(len(a.Name()), len(b.Name())), cmp.Compare(a.Name(), b.Name()))
	})
	for _, entry := range entries {
		n := kfdNode{dir: filepath.Join(root, nodesDir, entry.Name())}
		var err error
		if n.properties, err = os.ReadFile(n.dir + "/properties"); err != nil {
			hidden = true
		} else if n.get("simd_count") > 0 {
			gpus = append(gpus, n)
		}
	}
	return gpus, hidden
}

// list finds the GPUs as ROCm does. With every, it keeps those whose device file this process may not use.
func (r *Reader) list(every bool) {
	nodes, hidden := listNodes(r.root)
	cards := r.findCards(nodes)
	for _, n := range nodes {
		file := fmt.Sprintf("/dev/dri/renderD%d", n.get("drm_render_minor"))
		if !every && !r.mayUse(file) {
			hidden = true
			continue
		}
		g := &gpu{File: file, Bus: n.bus(), Card: len(r.gpus), kfdID: readText(n.dir + "/gpu_id"), partition: -1, chiplets: int(min(n.get("num_xcc"), 64))}
		if id := n.get("unique_id"); id != 0 {
			g.UUID = fmt.Sprintf("GPU-%016x", id)
		}
		g.card = cmp.Or(cards[g.Bus], cards[g.Bus[:len(g.Bus)-1]+"0"], &card{dir: n.dir, bus: g.Bus})
		g.card.gfxVersion = n.get("gfx_target_version")
		g.describe(n, cards)
		r.gpus = append(r.gpus, g)
	}
	r.listed, r.fenced = true, hidden
}

// mayUse asks the kernel, which consults the device cgroup, without opening the device: that would wake it.
func (r *Reader) mayUse(file string) bool {
	if _, err := os.Stat(filepath.Join(r.root, "dev")); err != nil {
		return true // a sysroot needs only proc and sys
	}
	return unix.Access(filepath.Join(r.root, file), unix.R_OK|unix.W_OK) == nil
}

// findCards returns every AMD card on the node by its PCI address. A device cgroup does not hide these.
func (r *Reader) findCards(nodes []kfdNode) map[string]*card {
	cards := map[string]*card{}
	entries, _ := os.ReadDir(filepath.Join(r.root, drmDir)) // without them, every reading says what is missing
	for _, entry := range entries {
		minor, isRender := strings.CutPrefix(entry.Name(), "renderD")
		c := &card{dir: filepath.Join(r.root, drmDir, entry.Name(), "device")}
		if !isRender || !c.exists() {
			continue // another vendor's, or a further partition, which has no sensors
		}
		if i := slices.IndexFunc(nodes, func(n kfdNode) bool { return strconv.FormatUint(n.get("drm_render_minor"), 10) == minor }); i >= 0 {
			c.bus, c.model, c.id = nodes[i].bus(), nodes[i].get("device_id"), nodes[i].get("unique_id")
		} else {
			target, _ := os.Readlink(c.dir) // these three are zero for a card that does not tell
			c.model, _ = strconv.ParseUint(readText(c.dir+"/device"), 0, 16)
			c.id, _ = strconv.ParseUint(readText(c.dir+"/unique_id"), 16, 64)
			c.bus = filepath.Base(target)
		}
		cards[c.bus] = c
	}
	return cards
}

func (g *gpu) describe(n kfdNode, cards map[string]*card) {
	c := g.card
	g.powered = c
	g.identity = schema.GPUIdentity{UUID: c.uuid(), Index: g.Card, Name: c.name()}
	bank, _ := os.ReadFile(n.dir + "/mem_banks/0/properties") // the size is then absent
	g.memBytes, _ = kernelfile.Keyed(bank, "size_in_bytes")
	if c.model == mi300A {
		g.identity.MemKind = schema.GPUMemShared
	}
	mode := readText(c.dir + "/current_compute_partition")
	if parts := partsIn(mode, g.chiplets, c.model); parts > 1 {
		g.partition = int(n.get("location_id") & 7)
		g.identity.Name += fmt.Sprintf(" %s partition", mode)
		g.identity.UUID, g.identity.ParentUUID, g.identity.CardShare = fmt.Sprintf("%s/%d", c.uuid(), g.partition), c.uuid(), metric.Round(1/float64(parts), 4)
	} else if c.hasTwoDies() {
		g.powered = c.poweredDie(cards)
		g.identity.Name += " die"
		g.identity.ParentUUID, g.identity.CardShare = g.powered.uuid()+"/module", 0.5
	}
	g.UUID = cmp.Or(g.UUID, g.identity.UUID) // an empty one would mean that it is lost
}

// partsIn returns the number of partitions in a compute mode.
func partsIn(mode string, chiplets int, model uint64) int {
	if mode != "CPX" {
		return slices.Index([]string{"SPX", "DPX", "TPX", "QPX"}, mode) + 1
	}
	all := map[uint64]int{mi300A: 6, 0x74a2: 4}[model] // in this mode each chiplet is a partition
	return cmp.Or(all, 8) / max(chiplets, 1)
}

func (c *card) hasTwoDies() bool { return c.model == mi250X || c.model == mi250 }

// poweredDie returns the die that reports the power of c's module. A module's two are neighbours on the bus.
func (c *card) poweredDie(cards map[string]*card) *card {
	dies := slices.DeleteFunc(slices.Sorted(maps.Keys(cards)), func(bus string) bool { return !cards[bus].hasTwoDies() })
	i := slices.Index(dies, c.bus)
	if i < 0 || len(dies)%2 == 1 {
		return c
	}
	first, second := cards[dies[i&^1]], cards[dies[i|1]]
	if !first.reportsPower() && second.reportsPower() {
		return second
	}
	return first
}

func (c *card) uuid() string {
	if c.id == 0 {
		return "GPU-" + c.bus
	}
	return fmt.Sprintf("GPU-%016x", c.id)
}

// name prefers our own list, since product_name is often empty, or a part number.
func (c *card) name() string {
	if model, known := map[uint64]string{
		0x738c: "MI100", 0x740f: "MI210", mi250: "MI250", mi250X: "MI250X",
		mi300A: "MI300A", 0x74a1: "MI300X", 0x74a2: "MI308X", 0x74a5: "MI325X", 0x75a0: "MI350X", 0x75a3: "MI355X",
	}[c.model]; known {
		return "AMD Instinct " + model
	}
	return cmp.Or(readText(c.dir+"/product_name"), fmt.Sprintf("AMD GPU %04x", c.model))
}

// readText returns "" for a file that cannot be read.
func readText(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}
