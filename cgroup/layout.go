package cgroup

import (
	"strconv"
	"strings"
)

// jobLevel returns the start of a cgroup path, up to the directory of the batch job. It recognises the
// schedulers' usual layouts by their shape, because the directory's name need not be the id that the
// job sees: a heterogeneous component has another id, and Slurm 26.05 uses a SLUID. jobID is for sites
// that have their own prefix.
func jobLevel(cgroupPath, jobID string) (string, bool) {
	parts := strings.Split(strings.Trim(cgroupPath, "/"), "/")
	for i, name := range parts {
		if name == ".." || strings.HasSuffix(name, ".orphan") {
			break // outside our cgroup namespace, or left over from a PBS job
		}
		if isSlurmJob(parts, i) || isPBSJob(parts, i, jobID) || isLSFJob(parts, i) {
			return "/" + strings.Join(parts[:i+1], "/"), true
		}
	}
	return "", false
}

func isSlurmJob(parts []string, i int) bool {
	number, named := strings.CutPrefix(parts[i], "job_")
	if (!named || !isNumber(number)) && !isSLUID(parts[i]) {
		return false
	}
	if i+1 < len(parts) && strings.HasPrefix(parts[i+1], "step_") {
		return true
	}
	return i > 0 && (strings.HasSuffix(parts[i-1], "slurmstepd.scope") || strings.HasPrefix(parts[i-1], "uid_"))
}

func isSLUID(name string) bool {
	return len(name) == 14 && name[0] == 's' && strings.Trim(name[1:], "0123456789ABCDEFGHJKMNPQRSTVWXYZ") == ""
}

// isPBSJob covers OpenPBS, PBS Professional and Torque.
func isPBSJob(parts []string, i int, jobID string) bool {
	if i == 0 {
		return false
	}
	parent := parts[i-1]
	if id, ok := sliceJobID(parent, parts[i]); ok {
		return id == jobID && id != "" || parent == "pbspro.slice" && startsWithDigit(id)
	}
	if parent == "jobid" || parent == "pbspro" || parent == "torque" ||
		parent == "jobs" && i >= 2 && strings.HasSuffix(parts[i-2], ".service") {
		return startsWithDigit(parts[i])
	}
	return parts[i] == jobID && strings.Contains(jobID, ".")
}

// sliceJobID reads PBS 19's PREFIX.slice/PREFIX-ID.slice, where ID is escaped
// as systemd escapes it.
func sliceJobID(parent, name string) (string, bool) {
	prefix, parentIsSlice := strings.CutSuffix(parent, ".slice")
	name, isSlice := strings.CutSuffix(name, ".slice")
	escaped, isChild := strings.CutPrefix(name, prefix+"-")
	if !parentIsSlice || !isSlice || !isChild || prefix == "user" {
		return "", false
	}
	id, err := strconv.Unquote(`"` + escaped + `"`)
	return id, err == nil
}

func isLSFJob(parts []string, i int) bool {
	id, named := strings.CutPrefix(parts[i], "job.")
	return i == 2 && parts[0] == "lsf" && named && startsWithDigit(id)
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func startsWithDigit(s string) bool { return s != "" && isNumber(s[:1]) }
