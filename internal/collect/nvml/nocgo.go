//go:build !cgo

package nvml

import (
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// Support says what this build can do.
const Support = "no GPU support: built without cgo"

// Reader stands in for the one that needs cgo.
type Reader struct{}

// Read says why there is no reading.
func (*Reader) Read(wire.Request) wire.Reply {
	return wire.Reply{Status: schema.StatusUnavailable, Reason: "jobmon-probe has " + Support, Final: true, ProbeUnusable: true}
}
