package cgroup

import "path/filepath"

// ReadChild reads the controller c, which is CPU or Memory, of the cgroup called name directly below the
// job's, such as a step of Slurm's. It keeps no file open, and so gives only what one file holds: CPUNsec,
// or WorkingBytes. They are absent if there is no such cgroup.
func (r *Reader) ReadChild(name string, c Controller) (s Stats) {
	dir := r.group.dirs[c]
	read := func(file string) []byte {
		text, _ := r.buffer.ReadPath(filepath.Join(dir.Path, name, file)) // it can be removed at any moment
		return text
	}
	switch {
	case dir.Path == "":
	case c == CPU && dir.V2:
		parseCPUStatV2(read("cpu.stat"), &s)
	case c == CPU:
		s.CPUNsec = number(read("cpuacct.usage"))
	case c == Memory && dir.V2:
		parseMemoryStatV2(read("memory.stat"), &s)
	case c == Memory:
		parseMemoryStatV1(read("memory.stat"), &s, false)
	}
	return s
}
