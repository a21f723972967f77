package cgroup

import "path/filepath"

// trackFinalOOMKills counts an OOM kill that happens just before Slurm removes the job's cgroup. The
// parent cgroup counts its children's kills, and stays after they are gone. An increase in the
// parent's count since the last reading is attributed to this job, unless another job's cgroup shows a
// kill.
func (r *Reader) trackFinalOOMKills() {
	parent := filepath.Dir(r.group.dirs[Memory].Path)
	var own, all Value
	r.addFileIn(parent, r.buffer.Read, func(text []byte, s *Stats) {
		now := keyed(text, "oom_kill")
		if s.OOMKills.OK {
			own, all = s.OOMKills, now
		} else if own.OK && all.OK && now.N > all.N && !r.anyOOMKillBelow(parent) {
			s.OOMKills = Value{N: own.N + now.N - all.N, OK: true}
		}
	}, "memory.events")
}

func (r *Reader) anyOOMKillBelow(parent string) bool {
	for _, name := range subdirs(parent) {
		if text, _ := r.buffer.ReadPath(filepath.Join(parent, name, "memory.events")); keyed(text, "oom_kill").N > 0 {
			return true
		}
	}
	return false
}
