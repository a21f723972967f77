package manifest

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/logfile"

	"github.com/jobmon/jobmon/schema"
)

// Rebuild makes a job's manifest from its logs in the top directory of fsys:
// those with the usual names, and any that are named in also. The error
// matches [fs.ErrNotExist] if the job has none.
func Rebuild(fsys fs.FS, jobID string, also ...string) (schema.Manifest, error) {
	logs, err := listLogs(fsys, prefix+Safe(jobID)+"_", logSuffix)
	if err != nil {
		return schema.Manifest{}, err
	}
	// Of two logs of one host, the later stands.
	logs = append(slices.DeleteFunc(logs, func(log string) bool { return slices.Contains(also, log) }), also...)
	var m schema.Manifest
	var found []sighted
	for _, log := range logs {
		if start := logfile.LastStart(fsys, log, jobID); start != nil && Safe(start.JobID) == Safe(jobID) {
			found = append(found, sighted{log, start})
			if m.JobID == "" || start.Attempt > m.Attempt {
				m = New(start.Identity)
				m.Lineage, m.Booking, m.LoggerVersion = start.Lineage, start.Booking, start.LoggerVersion
			}
		}
	}
	if found == nil {
		return m, logfile.FileError(Name(jobID), fs.ErrNotExist)
	}
	var current []sighted
	for _, s := range found {
		if s.start.Attempt == m.Attempt {
			current = append(current, s)
		} else {
			m.EarlierFiles = append(m.EarlierFiles, s.entry())
		}
	}
	enlist(&m, current)
	return m, nil
}

// sighted is a log and the job_start that is its entry.
type sighted struct {
	log   string
	start *schema.Start
}

func (s sighted) entry() schema.NodeFiles {
	entry := entryFor(s.start.Hostname, s.log)
	entry.NodeName, entry.BookedCPUs = s.start.NodeName, s.start.BookedCPUs
	if s.start.NodeRank != nil {
		entry.NodeRank = *s.start.NodeRank
	}
	return entry
}

// enlist adds nodes that have started. Each takes the place of any entry before
// it with its log or its name, such as one that was made under the scheduler's name.
func enlist(m *schema.Manifest, started []sighted) {
	if len(started) == 0 {
		return
	}
	nextRank := 0
	for _, entry := range m.Files {
		nextRank = max(nextRank, entry.NodeRank+1)
	}
	all, lastOfLog, lastOfName := m.Files, map[string]int{}, map[string]int{}
	for _, s := range started {
		entry := s.entry()
		if s.start.NodeRank == nil {
			entry.NodeRank = nextRank
		}
		lastOfLog[entry.Log], lastOfName[nodeName(entry)] = len(all), len(all)
		all, nextRank = append(all, entry), max(nextRank, entry.NodeRank+1)
	}
	m.Files = nil
	for i, entry := range all {
		if lastOfLog[entry.Log] <= i && lastOfName[nodeName(entry)] <= i {
			m.Files = append(m.Files, entry)
		}
	}
	settle(m)
}

func nodeName(entry schema.NodeFiles) string {
	if entry.NodeName != "" {
		return entry.NodeName
	}
	return entry.Hostname
}

// settle restores what always holds of a manifest's lists.
func settle(m *schema.Manifest) {
	sorting.Stable(m.Files, func(a, b schema.NodeFiles) int { return a.NodeRank - b.NodeRank })
	m.NodesExpected = len(m.Files)
	if len(m.EarlierFiles) > 0 {
		current := logsOf(m.Files)
		m.EarlierFiles = slices.DeleteFunc(m.EarlierFiles, func(e schema.NodeFiles) bool { return current[e.Log] })
	}
}

func logsOf(entries []schema.NodeFiles) map[string]bool {
	logs := make(map[string]bool, len(entries))
	for _, entry := range entries {
		logs[entry.Log] = true
	}
	return logs
}

// listLogs compares strings, since a job id may hold what a glob would expand.
func listLogs(fsys fs.FS, before, after string) ([]string, error) {
	entries, err := fs.ReadDir(fsys, ".")
	var logs []string
	for _, entry := range entries {
		if name := logfile.Plain(entry.Name()); strings.HasPrefix(name, before) && strings.HasSuffix(name, after) {
			logs = append(logs, name)
		}
	}
	slices.Sort(logs)
	return slices.Compact(logs), err
}
