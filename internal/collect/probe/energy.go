package probe

import (
	"cmp"
	"math"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
)

// How a card's energy was measured.
const (
	fromCounter = "counter"
	fromPower   = "power"
)

// maxWatts is assumed as the power limit of a card that does not report one.
const maxWatts = 2000.0

// energyMeter is a card's energy since its first reading.
type energyMeter struct {
	maxGap      time.Duration // over which power is interpolated
	millijoules float64
	source      string // empty until there is a baseline
	measured    bool   // some time has been counted, and not only a baseline taken
	counter     uint64
	watts       float64
	at          time.Time
}

// observe returns the energy so far. It returns nil for the first reading, and for one with neither energy nor power.
func (m *energyMeter) observe(r *wire.GPU, at time.Time) (joules *float64, source string) {
	gap := at.Sub(m.at)
	switch {
	case r.Millijoules != nil:
		if m.source == fromCounter {
			m.millijoules, m.measured = m.millijoules+m.increase(r, gap), true
		} else {
			m.integrate(r.PowerWatts, gap)
		}
		m.source, m.counter = fromCounter, *r.Millijoules
	case r.PowerWatts == nil:
		return nil, ""
	case m.source == fromCounter: // its next reading will cover this one
		return m.total()
	default:
		m.integrate(r.PowerWatts, gap)
		m.source, m.watts = fromPower, *r.PowerWatts
	}
	m.at = at
	return m.total()
}

func (m *energyMeter) total() (joules *float64, source string) {
	if !m.measured {
		return nil, ""
	}
	return new(math.Round(m.millijoules) / 1000), m.source
}

// increase treats a decrease as a driver reload, which restarts the counter from zero, unless the card
// cannot have used that much energy in the time.
func (m *energyMeter) increase(r *wire.GPU, gap time.Duration) float64 {
	now := *r.Millijoules
	if now >= m.counter {
		return float64(now - m.counter)
	}
	if float64(now) <= cmp.Or(opt.Value(r.PowerLimitWatts), maxWatts)*gap.Seconds()*1000 {
		return float64(now)
	}
	return 0
}

func (m *energyMeter) integrate(watts *float64, gap time.Duration) {
	if m.source == fromPower && watts != nil && gap > 0 && gap <= m.maxGap {
		m.millijoules += (m.watts + *watts) / 2 * gap.Seconds() * 1000
		m.measured = true
	}
}
