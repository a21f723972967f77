package cgroup

import "path/filepath"

// keepLastOOMKills lets the last reading of a cgroup that has gone count the
// kill that ended it: Slurm removes the cgroup moments later. The parent counts
// its children's kills, and outlives them. Its rise since the last reading is
// taken for this job's, unless a job beside it can account for that.
func (r *Reader) keepLastOOMKills() {
	parent := filepath.Dir(r.group.dirs[Memory].Path)
	var own, all Value
	r.keepIn(parent, r.buffer.Read, func(text []byte, s *Stats) {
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
