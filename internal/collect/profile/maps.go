package profile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path"
	"sort"
	"strconv"
	"strings"
	"syscall"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxMapsBytes = 8 << 20
	maxMappings  = 1024 // executable ones, in one process
	maxFiles     = 2048
	deletedMark  = " (deleted)"
)

// A file is a program or library that processes have mapped, or a stand-in for code that has no file.
type file struct {
	name    string // as it is logged
	path    string // as the process sees it; empty if there is none
	inode   uint64
	deleted bool
	kind    cpukind.Kind
	symbols symbolCache
}

// files holds each file once, however many processes map it. The key is the rest of its line in maps.
type files map[string]*file

func (all files) find(key []byte) *file {
	if f := all[string(key)]; f != nil {
		return f
	}
	_, rest := kernelfile.Field(key) // the device
	inode, rest := kernelfile.Field(rest)
	f := &file{name: schema.FileJIT}
	f.inode, _ = kernelfile.Uint(inode)
	switch name := string(bytes.TrimSpace(rest)); {
	case name == schema.FileVDSO:
		f.name = name
	case strings.HasPrefix(name, "/"):
		f.path, f.deleted = strings.CutSuffix(name, deletedMark)
		f.name = strings.ToValidUTF8(path.Base(f.path), "\uFFFD")
	}
	f.kind = cpukind.OfFile(f.name)
	all[string(key)] = f
	return f
}

type mapping struct {
	start, end, offset uint64
	file               *file
}

// An addressSpace is a process's executable mappings, in order.
type addressSpace []mapping

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readMaps returns nothing for a process that has ended or may not be read.
func (all files) readMaps(pid int) addressSpace {
	maps, err := os.Open(procPath(pid, "maps"))
	if err != nil {
		return nil
	}
	defer maps.Close()
	if len(all) > maxFiles {
		clear(all) // those that are in use live on in their mappings
	}
	return all.parseMaps(io.LimitReader(maps, maxMapsBytes))
}

func (all files) parseMaps(text io.Reader) (space addressSpace) {
	for lines := bufio.NewScanner(text); lines.Scan() && len(space) < maxMappings; {
		span, rest := kernelfile.Field(lines.Bytes())
		mode, rest := kernelfile.Field(rest)
		if len(mode) < 3 || mode[2] != 'x' {
			continue
		}
		offset, rest := kernelfile.Field(rest)
		start, end, _ := bytes.Cut(span, []byte("-"))
		space = append(space, mapping{hex(start), hex(end), hex(offset), all.find(rest)})
	}
	return space
}

func hex(text []byte) uint64 {
	n, _ := strconv.ParseUint(string(text), 16, 64) // the kernel wrote it
	return n
}

// A location is a place in a file. Its file is nil if it is unknown.
type location struct {
	file   *file
	offset uint64
}

func (space addressSpace) locate(address uint64) location {
	i := sort.Search(len(space), func(i int) bool { return space[i].end > address })
	if i == len(space) || address < space[i].start {
		return location{}
	}
	return location{space[i].file, address - space[i].start + space[i].offset}
}

// caller returns the first word of a stack that points to code outside the system's libraries.
// That is nearly always a return address, and needs neither frame pointers nor unwind tables.
func (space addressSpace) caller(stack []byte) location {
	for ; len(stack) >= 8; stack = stack[8:] {
		if at := space.locate(binary.NativeEndian.Uint64(stack)); at.file != nil && at.file.kind != cpukind.SystemLibrary {
			return at
		}
	}
	return location{}
}

// mpiLibrary returns the name of an MPI library among the mappings, or "".
func (space addressSpace) mpiLibrary() (name string) {
	for _, m := range space {
		// The shortest name is the library's own, rather than that of a language's binding.
		if m.file.kind == cpukind.MPI && cpukind.IsMPILibrary(m.file.name) && (name == "" || len(m.file.name) < len(name)) {
			name = m.file.name
		}
	}
	return name
}

// open opens the file that pid has mapped, or returns nil. It is never kept open, which would keep a container's mount busy.
func (f *file) open(pid int) *os.File {
	for _, candidate := range []struct {
		path    string
		trusted bool // without comparing inodes, which overlayfs reports differently in maps
	}{
		{procPath(pid, "root") + f.path, !f.deleted}, // the process may be in another mount namespace
		{procPath(pid, "exe"), false},                // a program can be opened after it is deleted
		{f.path, false},                              // the process may have ended, or called chroot
	} {
		// Opening a device or a pipe could have effects of its own.
		info, err := os.Stat(candidate.path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && (candidate.trusted || stat.Ino == f.inode) {
			if opened, err := os.OpenFile(candidate.path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
				return opened
			}
		}
	}
	return nil
}
