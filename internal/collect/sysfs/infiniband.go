package sysfs

import (
	"cmp"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/schema"
)

// errorCounters leaves out those that rise on a healthy fabric, such as port_xmit_wait.
func errorCounters() []string {
	return []string{
		"counters/symbol_error", "counters/link_error_recovery", "counters/link_downed", "counters/VL15_dropped",
		"counters/port_rcv_errors", "counters/port_rcv_remote_physical_errors", "counters/port_rcv_switch_relay_errors",
		"counters/port_rcv_constraint_errors", "counters/port_xmit_constraint_errors", "counters/port_xmit_discards",
		"counters/local_link_integrity_errors", "counters/excessive_buffer_overrun_errors",
		// RoCE shows lost packets only in these.
		"hw_counters/out_of_sequence", "hw_counters/packet_seq_err", "hw_counters/local_ack_timeout_err",
	}
}

// byteCounters names a port's files for bytes received and sent.
type byteCounters struct {
	files [2]string
	unit  uint64
}

// byteCounterChoices are in order of preference. InfiniBand counts 4-byte
// words, whatever the link's width.
func byteCounterChoices() []byteCounters {
	return []byteCounters{
		{[2]string{"counters_ext/port_rcv_data_64", "counters_ext/port_xmit_data_64"}, 4}, // before Linux 4.5
		{[2]string{"counters/port_rcv_data", "counters/port_xmit_data"}, 4},
		{[2]string{"hw_counters/rx_bytes", "hw_counters/tx_bytes"}, 1}, // EFA
	}
}

// FabricUse is the node's ports added up.
type FabricUse struct {
	// Nil where no port's counters can be read.
	RecvBytes, SentBytes, Errors *uint64
	// Ports is filled by a thorough reading.
	Ports []schema.FabricPort
	// Caveat names the ports whose bytes are left out.
	Caveat string
}

// Fabric reads /sys/class/infiniband, and Slingshot's adapters. It opens the files for each reading, because the query to the
// adapter costs far more than the open, and the driver can be reloaded.
type Fabric struct {
	reader
	ports []*port
	read  time.Time
}

type port struct {
	name, dir string
	slingshot bool
	gbit      float64
	counters  *byteCounters // nil until some have been read
	late      bool          // they could not be read at the start
	paths     [2]string
	bytes     [2]resettableCounter
	errors    map[string]*resettableCounter
}

// OpenFabric finds the ports.
func (fs FS) OpenFabric() (*Fabric, error) {
	f := &Fabric{}
	for _, device := range entries(fs.path("sys/class/infiniband"), "") {
		for _, dir := range entries(filepath.Join(device, "ports"), "") {
			name := filepath.Base(device) + ":" + filepath.Base(dir)
			f.ports = append(f.ports, &port{name: name, dir: dir, errors: map[string]*resettableCounter{}})
		}
	}
	if f.ports = append(f.ports, fs.slingshotPorts()...); f.ports == nil {
		return nil, kernelfile.Absent("/sys/class/infiniband lists no port", "if the node has an adapter, load its driver")
	}
	return f, nil
}

// Path returns the directory of the first port's kind.
func (f *Fabric) Path() string {
	if f.ports[0].slingshot {
		return slingshotDir
	}
	return "/sys/class/infiniband"
}

// Read returns the byte counts. A thorough reading also updates the ports' states and error counts,
// and makes about twenty queries to each adapter instead of two.
func (f *Fabric) Read(now time.Time, thorough bool) (FabricUse, error) {
	var use FabricUse
	var bytes [2]uint64
	var caveats []string
	failed := 0
	for _, p := range f.ports {
		if thorough {
			use.Ports = append(use.Ports, f.inspect(p))
		}
		if problem := f.count(p, now); problem != "" {
			caveats, failed = append(caveats, p.name+problem), failed+1
		} else if p.late {
			caveats = append(caveats, p.name+unreadableAtFirst)
		}
		if p.counters != nil {
			bytes[0], bytes[1] = bytes[0]+p.bytes[0].total*p.counters.unit, bytes[1]+p.bytes[1].total*p.counters.unit
		}
		for _, c := range p.errors {
			use.Errors = cmp.Or(use.Errors, new(uint64))
			*use.Errors += c.total
		}
	}
	f.read = now
	if failed == len(f.ports) {
		return use, kernelfile.Fixable(strings.Join(caveats, ", "), "bytes need an adapter and a driver with 64-bit counters")
	}
	if use.RecvBytes, use.SentBytes = &bytes[0], &bytes[1]; caveats != nil {
		use.Caveat = "some bytes are left out: " + strings.Join(caveats, ", ")
	}
	return use, nil
}

const unreadableAtFirst = " could not be read at the start"

// count reads p's byte counters. It returns a description of any problem with them, or "".
func (f *Fabric) count(p *port, now time.Time) (problem string) {
	const unreadable = " has no byte counters that can be read"
	if p.counters == nil {
		p.late = true
		return unreadable
	}
	if p.late && !p.bytes[0].known { // this reading is only its baseline
		problem = unreadableAtFirst
	}
	limit := maxIncrease(cmp.Or(p.gbit*1e9/8, fastestLink), f.read, now) / p.counters.unit
	for i, path := range p.paths {
		n, ok := f.number(path)
		if !ok {
			problem = unreadable
			continue
		}
		if p.bytes[i].observe(n, limit); n == math.MaxUint32 && !p.slingshot {
			problem = " has a 32-bit counter that is stuck at its maximum"
		}
	}
	return problem
}

// chooseCounters takes the first of choices that can be read, unless p has its counters.
func (f *Fabric) chooseCounters(p *port, choices ...byteCounters) {
	for _, choice := range choices {
		if p.counters != nil {
			break
		}
		// A file can be there and hold "N/A (no PMA)".
		if _, ok := f.number(filepath.Join(p.dir, choice.files[0])); ok {
			p.counters, p.paths = &choice, [2]string{filepath.Join(p.dir, choice.files[0]), filepath.Join(p.dir, choice.files[1])}
		}
	}
}

func (f *Fabric) inspect(p *port) schema.FabricPort {
	if p.slingshot {
		return f.inspectSlingshot(p)
	}
	f.chooseCounters(p, byteCounterChoices()...)
	port := schema.FabricPort{Name: p.name, State: parseState(f.text(p.dir, "state")), LinkLayer: f.text(p.dir, "link_layer")}
	if p.gbit = parseRate(f.text(p.dir, "rate")); p.gbit > 0 {
		port.RateGbitPerSec = new(p.gbit)
	}
	for _, file := range errorCounters() {
		name := filepath.Base(file)
		if n, ok := f.number(filepath.Join(p.dir, file)); ok {
			p.errors[name] = cmp.Or(p.errors[name], &resettableCounter{})
			p.errors[name].observe(n, math.MaxUint64)
		}
		if c := p.errors[name]; c != nil && c.total > 0 {
			if port.Errors == nil {
				port.Errors = map[string]uint64{}
			}
			port.Errors[name] = c.total
		}
	}
	return port
}

// Close has nothing to release.
func (f *Fabric) Close() {}

// parseState parses text such as "4: ACTIVE".
func parseState(text string) string {
	return cmp.Or(strings.TrimSpace(text[strings.IndexByte(text, ':')+1:]), schema.Unknown)
}

// parseRate parses text such as "100 Gb/sec (4X EDR)", and returns 0 for anything else.
func parseRate(text string) float64 {
	number, _, _ := strings.Cut(text, " Gb/sec")
	if gbit, err := strconv.ParseFloat(number, 64); err == nil && gbit > 0 && gbit < 1e6 {
		return gbit
	}
	return 0
}
