package history

import (
	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
)

// A Hint is a job's first piece of advice. An array's is the one that most of its tasks have.
type Hint struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// HintOf returns nil if there is nothing to advise. rates may be nil.
func HintOf(j Job, rates *billing.Rates) *Hint {
	all := advice.For(j.Merged, rates)
	if len(all) == 0 {
		return nil
	}
	return &Hint{all[0].Code, all[0].Message}
}
