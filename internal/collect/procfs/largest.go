package procfs

import (
	"bufio"
	"bytes"
	"os"
)

const (
	// A process is looked at more closely from this size.
	largeBytes = 32 << 20
	// A runtime with a garbage collector has at least this many threads.
	runtimeThreads = 4
	// mostMappings bounds how much of a process's maps is read.
	mostMappings = 4096
)

// largest keeps what is too costly to read of every process, and so is read only of the one with most memory.
type largest struct {
	pid       int
	rssPages  uint64
	fileBytes uint64

	program programKey
	scans   uint64 // in which that program was the largest
	runtime string
}

// examine is called at each full scan.
func (l *largest) examine(s *Scanner, p *process) {
	if p == nil || p.rssBytes() < largeBytes {
		l.pid, l.fileBytes = 0, 0
		return
	}
	if p.pid != l.pid || p.stat.RSSPages != l.rssPages {
		memory := p.memory
		if !p.hasMemory {
			memory = s.readMemory(p)
		}
		l.pid, l.rssPages, l.fileBytes = p.pid, p.stat.RSSPages, memory.fileBytes
	}
	if key := p.programKey(); key != l.program {
		l.program, l.scans, l.runtime = key, 0, ""
	}
	// A library can be loaded at any time, but most are loaded early: look at scans 1, 2, 4, 8 and so on.
	if p.stat.Threads >= runtimeThreads && l.runtime == "" {
		if l.scans++; l.scans&(l.scans-1) == 0 {
			l.runtime = s.fs.runtime(p.pid)
		}
	}
	if l.runtime != "" {
		s.program(l.program).Runtime = l.runtime
	}
}

// runtime names the runtime that pid has loaded, among those that size themselves from the memory limit.
func (fs FS) runtime(pid int) string {
	maps, err := os.Open(fs.pidPath(pid, "maps"))
	if err != nil {
		return ""
	}
	defer maps.Close()
	known := [...]struct{ file, runtime string }{
		{"libjvm.so", "java"}, {"libnode.so", "node"}, {"libcoreclr.so", "dotnet"},
		{"libduckdb", "duckdb"}, {"_duckdb.", "duckdb"}, {"duckdb.", "duckdb"},
	}
	lines := bufio.NewScanner(maps)
	for n := 0; n < mostMappings && lines.Scan(); n++ {
		_, file, _ := bytes.CutLast(lines.Bytes(), []byte("/"))
		for _, k := range known {
			if bytes.HasPrefix(file, []byte(k.file)) {
				return k.runtime
			}
		}
	}
	return ""
}
