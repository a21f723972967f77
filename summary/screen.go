package summary

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/jobfile"
	"github.com/jobmon/jobmon/internal/record"
	"github.com/jobmon/jobmon/internal/screen"
	"github.com/jobmon/jobmon/schema"
)

func screenSummary(s *schema.NodeSummary, name, jobID string) error {
	err := record.Tame(s)
	if !screen.SameJob(s.JobID, jobID) {
		err = fmt.Errorf("this is job %.80q, not %q; left it out", s.JobID, jobID)
	}
	if err != nil {
		return jobfile.Fault(name, err)
	}
	return nil
}
