package sampler

import "time"

// eventsEvery is a little under 30 s, so that a tick that comes early still counts.
const eventsEvery = 29500 * time.Millisecond

// Occasion is the reason that events are requested, and decides which are returned.
type Occasion int

// The occasions.
const (
	Tick Occasion = iota // those that are due
	Mark                 // a phase begins, so the programs' window ends
	Term                 // all that is known, at once: KILL may follow
	End                  // all, read afresh
)

// Events returns the records that are too slow or bulky for a sample, as of the
// last reading. They are pointers to types of package schema.
func (s *Sampler) Events(occasion Occasion) (events []any) {
	if disk := s.space.event(s, occasion); disk != nil {
		events = append(events, disk)
	}
	if fabric := s.devices.fabricEvent(s, occasion); fabric != nil {
		events = append(events, fabric)
	}
	if steps := s.steps.event(s, occasion); steps != nil {
		events = append(events, steps)
	}
	if programs := s.processes.programs(s, occasion); programs != nil {
		events = append(events, programs)
	}
	return append(events, s.profile.events(s, occasion)...)
}
