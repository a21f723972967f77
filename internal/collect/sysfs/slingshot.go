package sysfs

import (
	"path/filepath"

	"github.com/jobmon/jobmon/schema"
)

const slingshotDir = "/sys/class/cxi"

// slingshotCounters hold text such as "1234@1700000000.123456789". They count every frame of the adapter.
func slingshotCounters() byteCounters {
	return byteCounters{[2]string{"telemetry/hni_sts_rx_ok_octets", "telemetry/hni_sts_tx_ok_octets"}, 1}
}

// slingshotPorts returns one port for each adapter.
func (fs FS) slingshotPorts() (ports []*port) {
	for _, adapter := range entries(fs.path(slingshotDir), "cxi") {
		ports = append(ports, &port{name: filepath.Base(adapter), dir: filepath.Join(adapter, "device"), slingshot: true})
	}
	return ports
}

func (f *Fabric) inspectSlingshot(p *port) schema.FabricPort {
	f.chooseCounters(p, slingshotCounters())
	port := schema.FabricPort{Name: p.name, State: schema.Unknown, LinkLayer: "Slingshot"}
	switch f.text(p.dir, "properties/link") {
	case "1":
		port.State = "ACTIVE"
	case "0":
		port.State = "DOWN"
	}
	if mbit, _ := f.number(filepath.Join(p.dir, "properties/speed")); mbit > 0 && mbit < 1e9 {
		p.gbit = float64(mbit) / 1000
		port.RateGbitPerSec = new(p.gbit)
	}
	return port
}
