package history

import (
	"strings"

	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
)

// A Hint is what a job's first piece of advice found. An array's is the one that most of its tasks have.
// It has only the first sentence. What to request needs the logs and the job's other runs, which a list does not read.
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
	found, _, _ := strings.Cut(all[0].Message+" ", ". ")
	return &Hint{all[0].Code, found + "."}
}
