package amdgpu

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/schema"
)

// card is a PCI device: a whole card, or one die of an MI250.
type card struct {
	dir, bus              string
	model, id, gfxVersion uint64

	hwmon    string // its directory in dir, once found
	maySleep bool
	memBytes *uint64
	files    map[string]*kernelfile.File // nil for one that does not exist

	// These are of the latest reading.
	reading    int
	asleep     bool
	buffer     kernelfile.Buffer
	table      table
	tableErr   error
	limitWatts *float64
	throttled  []string

	lastCycles [memoryHeatCycles - cycles + 1]uint64
	errors     map[string]errorCount // by file
}

func (c *card) exists() bool {
	_, err := os.Stat(c.dir + "/mem_info_vram_total")
	return err == nil
}

// read reads a file that is kept open. A name that begins with "hwmon/" is in the card's hwmon directory.
func (c *card) read(name string, buffer *kernelfile.Buffer) ([]byte, error) {
	if c.files == nil {
		c.files, c.maySleep = map[string]*kernelfile.File{}, readText(c.dir+"/power/control") == "auto"
		if chips, _ := os.ReadDir(c.dir + "/hwmon"); len(chips) > 0 { // a virtual function may have none
			c.hwmon = "hwmon/" + chips[0].Name() + "/"
		}
	}
	file, tried := c.files[name]
	if !tried {
		var err error
		if file, err = kernelfile.Open(c.dir + "/" + strings.Replace(name, "hwmon/", c.hwmon, 1)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		c.files[name] = file
	}
	return buffer.Read(file)
}

func (c *card) close() {
	for _, file := range c.files {
		file.Close()
	}
	c.files = nil
}

// refresh reads the table. One read of it costs the firmware no more than one of any sensor's file.
func (c *card) refresh() {
	c.table, c.tableErr, c.throttled = table{}, nil, nil
	data, err := []byte(nil), error(nil)
	if c.files == nil || c.maySleep { // on older drivers, reading a sensor would wake it
		data, _ = c.read("power/runtime_status", &c.buffer)
	}
	if c.asleep = string(data) == "suspended\n"; c.asleep {
		return
	}
	if data, err = c.read("gpu_metrics", &c.buffer); err != nil {
		c.tableErr = err
		return
	}
	var known bool
	if c.table, known = parseTable(data); !known {
		c.tableErr = errors.New("revision " + c.table.revision + " of gpu_metrics is new to jobmon")
	}
	c.throttled = c.throttleReasons()
}

// reportsPower is false for the second die of an MI250, which gives zeros.
func (c *card) reportsPower() bool {
	defer c.close()
	var buffer kernelfile.Buffer
	text, _ := c.read("hwmon/power1_cap", &buffer)
	limit, _ := kernelfile.Uint(text)
	return limit > 0
}

// millijoules leaves out the counters of other chips than the Instinct's from MI200 on. The MI100's has
// 32 bits and wraps in minutes, and the unit of the Radeons' is not documented.
func (c *card) millijoules() *uint64 {
	const gfx90a, gfx10 = 90010, 100000
	n, ok := c.table.get(energyCounter)
	if !ok || n == 0 || c.gfxVersion >= gfx10 || c.gfxVersion > 0 && c.gfxVersion < gfx90a {
		return nil
	}
	return new(n>>16*1000 + n&0xffff*1000>>16)
}

// throttledShare is the part of the time between two readings for which a cause must hold to be reported.
const throttledShare = 0.1

// throttleReasons reads the bits of revision 1.3, or what the counts of later ones have risen by.
func (c *card) throttleReasons() (reasons []string) {
	const (
		powerBits    = 1<<32 - 1 // power, and current
		hardwareBits = 0b11 << 46
		heatBits     = (1<<56 - 1) &^ powerBits &^ hardwareBits
	)
	var share [len(c.lastCycles)]float64
	var elapsed uint32
	for i := range c.lastCycles {
		now, ok := c.table.get(cycles + field(i))
		rise := uint32(now - c.lastCycles[i]) // they wrap
		if i == 0 && ok && c.lastCycles[0] != 0 {
			elapsed = rise
		}
		if c.lastCycles[i] = now; ok && elapsed > 0 && elapsed < 1<<31 && rise <= elapsed { // they also restart, with the firmware
			share[i] = float64(rise) / float64(elapsed)
		}
	}
	held := func(counts ...field) bool {
		return slices.ContainsFunc(counts, func(f field) bool { return share[f-cycles] >= throttledShare })
	}
	bits, ok := c.table.get(throttleBits)
	if !ok {
		bits = 0
	}
	if bits&powerBits != 0 || held(powerCycles) {
		reasons = append(reasons, schema.ThrottlePowerCap)
	}
	if bits&heatBits != 0 || held(socketHeatCycles, regulatorHeatCycles, memoryHeatCycles) {
		reasons = append(reasons, schema.ThrottleThermal)
	}
	if bits&hardwareBits != 0 || held(prochotCycles) {
		reasons = append(reasons, schema.ThrottleHardware)
	}
	return reasons
}

// explain says why a file gave no value.
func explain(err error) string {
	switch {
	case err == nil:
		return "the driver gave no valid value"
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.EOPNOTSUPP), errors.Is(err, syscall.EINVAL):
		return "not supported"
	case errors.Is(err, syscall.EPERM), errors.Is(err, syscall.EBUSY):
		return "at times the card was asleep, or being reset"
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	return err.Error()
}
