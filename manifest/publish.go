package manifest

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/dircache"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

const joinTries = 50

// Publish writes m in dir. It keeps the entries that the manifest there has
// already: as they are if they are of m's attempt, else as earlier files.
func Publish(dir string, m schema.Manifest) error {
	dircache.Refresh(dir)
	old, _ := Read(os.DirFS(dir), Name(m.JobID)) // one that is absent or damaged is replaced
	return write(dir, combine(old, m))
}

// Join makes sure that the manifest in dir lists the node that writes log, and
// returns the manifest. start must be in that log already. m is what to
// publish if there is no manifest of its attempt; its node list may be empty.
//
// A node that is listed reads nothing else. One that is not adds every log that
// it can see, and looks again after it has written. So whoever writes last has
// seen all who came before, and no entry is lost although no lock is taken.
func Join(dir string, m schema.Manifest, log string, start schema.Start) (schema.Manifest, error) {
	fsys := os.DirFS(dir)
	for try := range joinTries {
		dircache.Refresh(dir)
		current, _ := Read(fsys, Name(m.JobID))
		if current.Attempt > m.Attempt && m.Attempt > 0 {
			return current, nil // the job has been requeued since
		}
		sameAttempt := current.JobID != "" && (current.Attempt == m.Attempt || m.Attempt == 0)
		if try == 0 && sameAttempt && logsOf(current.Files)[log] {
			return current, nil
		}
		next := combine(current, m)
		if sameAttempt {
			next.Identity, next.Lineage, next.Booking = current.Identity, current.Lineage, cmp.Or(current.Booking, m.Booking)
		}
		if err := enlistAll(dir, &next, sighted{log, &start}); err != nil {
			return current, err
		}
		if sameAttempt && slices.EqualFunc(current.Files, next.Files, sameLog) {
			return current, nil
		}
		if err := write(dir, next); err != nil {
			return current, err
		}
		time.Sleep(rand.N(time.Duration(min(len(next.Files), 200)) * time.Millisecond))
	}
	return m, logfile.FileError(Name(m.JobID), errors.New("other nodes keep replacing it without this one"))
}

func sameLog(a, b schema.NodeFiles) bool { return a.Log == b.Log }

// enlistAll adds self, and each log of the attempt that is named as self's is.
func enlistAll(dir string, m *schema.Manifest, self sighted) error {
	before, after := self.log, ""
	if host := Safe(self.start.Hostname); strings.Contains(self.log, host) {
		at := strings.LastIndex(strings.TrimSuffix(self.log, logSuffix), host)
		before, after = self.log[:max(at, 0)], self.log[max(at, 0)+len(host):]
	}
	logs, err := listLogs(os.DirFS(dir), before, after)
	if err != nil {
		return err
	}
	listed := logsOf(m.Files)
	var started []sighted
	if !listed[self.log] {
		started = append(started, self)
	}
	for _, log := range logs {
		if listed[log] || log == self.log {
			continue
		}
		if start := logfile.LastStart(os.DirFS(dir), log, m.JobID); start != nil && start.JobID == m.JobID && start.Attempt == self.start.Attempt {
			started = append(started, sighted{log, start})
		}
	}
	enlist(m, started)
	return nil
}

// combine returns m with what is worth keeping of old.
func combine(old, m schema.Manifest) schema.Manifest {
	wanted := m.Files
	if old.JobID != "" && (old.Attempt == m.Attempt || m.Attempt == 0) {
		m.Created, m.Attempt = cmp.Or(old.Created, m.Created), old.Attempt
		m.Files, m.EarlierFiles = append([]schema.NodeFiles{}, old.Files...), slices.Clone(old.EarlierFiles)
	} else {
		m.Files, m.EarlierFiles = []schema.NodeFiles{}, slices.Concat(old.EarlierFiles, old.Files)
	}
	logs, names := logsOf(m.Files), map[string]bool{}
	for _, entry := range m.Files {
		names[nodeName(entry)] = true
	}
	for _, entry := range wanted {
		if !logs[entry.Log] && !names[nodeName(entry)] {
			m.Files, logs[entry.Log] = append(m.Files, entry), true
		}
	}
	settle(&m)
	return m
}

func write(dir string, m schema.Manifest) error {
	return atomicfile.WriteJSON(filepath.Join(dir, Name(m.JobID)), m)
}
