package releases

import (
	"path/filepath"
	"testing"

	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestEveryReleasesArchivesAreRead(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*/*/*.zip")
	if archives == nil {
		t.Error("no archive is kept")
	}
	for _, path := range archives {
		t.Run(path, func(t *testing.T) {
			job, err := locate.Find(path, "", "")
			rig.Must(t, err)
			fromLogs, logErrors := summary.FromLogs(job.FS(), job.Manifest)
			fromSummaries, summaryErrors := summary.FromSummaries(job.FS(), job.Manifest)
			if logErrors != nil || summaryErrors != nil {
				t.Error(logErrors, summaryErrors)
			}
			keeps(t, rig.Text(job.Dir, "shown.json"), fromLogs)
			keeps(t, rig.Text(job.Dir, job.Manifest.MergedSummary), fromSummaries)
		})
	}
}
