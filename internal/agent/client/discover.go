package client

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// discover lists the job's listeners here. A rank speaks for its own node only,
// and so not to a relay.
func (c *Client) discover(p *config.Plan) []control.Address {
	addresses, err := control.Discover(p.Job.Scope())
	if err != nil {
		c.Warn("%v", err)
	}
	if p.Job.Scheduler() == scheduler.None && len(addresses) > 1 {
		return withoutUnresponsive(addresses, p.Overrides.JobID)
	}
	return slices.DeleteFunc(addresses, func(a control.Address) bool { return a.IsRelay() && p.Job.Task != nil })
}

// withoutUnresponsive is for outside a scheduler, where all a user's jobs share a scope:
// a logger of another job that has been stopped must not hold this one up.
func withoutUnresponsive(addresses []control.Address, jobID string) []control.Address {
	type answer struct {
		from   control.Address
		claims bool
	}
	answers := make(chan answer, len(addresses))
	for _, address := range addresses {
		go func() {
			conn, err := control.Dial(address, os.Getuid())
			if err != nil {
				answers <- answer{from: address}
				return
			}
			defer conn.Close()
			if reply, err := conn.Call(control.Request{Op: control.Claim, JobID: jobID}, timeout.Mark); !errors.Is(err, control.ErrNoAnswer) {
				answers <- answer{address, err == nil && !reply.Declined}
			}
		}()
	}
	var answered []control.Address
	var claimed <-chan time.Time
	for unclaimed := time.After(timeout.Mark); len(answered) < len(addresses); {
		select {
		case a := <-answers:
			if answered = append(answered, a.from); a.claims && claimed == nil {
				claimed, unclaimed = time.After(timeout.Claim), nil
			}
		case <-claimed:
			return slices.Sorted(slices.Values(answered))
		case <-unclaimed:
			return addresses
		}
	}
	return addresses
}
