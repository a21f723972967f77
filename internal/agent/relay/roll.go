package relay

import (
	"os"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/agent/finalize"
)

// roll tells which nodes have started by whether their logs have grown. The
// launchers' own status proves nothing: pbsdsh succeeds whatever happens.
type roll struct {
	job     finalize.Job
	before  map[string]int64
	present map[string]bool
}

func newRoll(job finalize.Job) *roll {
	r := &roll{job: job, before: map[string]int64{}, present: map[string]bool{}}
	for _, entry := range job.Files {
		r.before[entry.Log] = r.size(entry.Log)
	}
	return r
}

// call waits until every node has started or failed, and returns those that have not started.
func (r *roll) call(f *fleet, limit time.Duration) (absent []string) {
	deadline := time.Now().Add(limit)
	for pause := 5 * time.Millisecond; ; pause = min(pause*5/4, 100*time.Millisecond) {
		select {
		case <-f.gone:
			return r.absent()
		case <-time.After(pause):
		}
		failed := f.failed()
		if absent = r.absent(); len(absent) == 0 || time.Now().After(deadline) {
			return absent
		}
		if len(absent) <= failed {
			select { // if all have failed, the launcher is about to say why
			case <-f.gone:
			case <-time.After(200 * time.Millisecond):
			}
			return r.absent()
		}
	}
}

func (r *roll) absent() (hosts []string) {
	// A node whose host name is not the scheduler's name for it changes its entry.
	if job, err := finalize.Open(r.job.Dir, r.job.JobID); err == nil {
		r.job = job
	}
	for _, entry := range r.job.Files {
		if !r.present[entry.Log] && r.size(entry.Log) <= r.before[entry.Log] {
			hosts = append(hosts, entry.Hostname)
		} else {
			r.present[entry.Log] = true
		}
	}
	return hosts
}

// size opens the log, since NFS answers a bare stat from its cache.
func (r *roll) size(log string) int64 {
	file, err := os.Open(filepath.Join(r.job.Dir, log))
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
