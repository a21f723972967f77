package relay

import (
	"os"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/internal/agent/timeout"
)

// logSizes tells which nodes have started by whether their logs have grown. The
// launchers' own status proves nothing: pbsdsh succeeds whatever happens.
type logSizes struct {
	job    finalize.Job
	before map[string]int64
	grown  map[string]bool
}

func newLogSizes(job finalize.Job) *logSizes {
	s := &logSizes{job: job, before: map[string]int64{}, grown: map[string]bool{}}
	for _, entry := range job.Files {
		s.before[entry.Log] = s.size(entry.Log)
	}
	return s
}

// awaitGrowth waits until every node has started or failed, and returns those that have not started.
func (s *logSizes) awaitGrowth(l *launchers) (absent []string) {
	deadline := time.Now().Add(timeout.Launch)
	for pause := 5 * time.Millisecond; ; pause = min(pause*5/4, 100*time.Millisecond) {
		select {
		case <-l.exited:
			return s.absent()
		case <-time.After(pause):
		}
		failed := l.failedNodes()
		if absent = s.absent(); len(absent) == 0 || time.Now().After(deadline) {
			return absent
		}
		if len(absent) <= failed {
			select { // if all have failed, the launcher is about to say why
			case <-l.exited:
			case <-time.After(200 * time.Millisecond):
			}
			return s.absent()
		}
	}
}

func (s *logSizes) absent() (hosts []string) {
	// A node whose host name is not the scheduler's name for it changes its entry.
	if job, err := finalize.Open(s.job.Dir, s.job.JobID); err == nil {
		s.job = job
	}
	for _, entry := range s.job.Files {
		if !s.grown[entry.Log] && s.size(entry.Log) <= s.before[entry.Log] {
			hosts = append(hosts, entry.Hostname)
		} else {
			s.grown[entry.Log] = true
		}
	}
	return hosts
}

// size opens the log, since NFS answers a bare stat from its cache.
func (s *logSizes) size(log string) int64 {
	file, err := os.Open(filepath.Join(s.job.Dir, log))
	if err != nil {
		return 0
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}
