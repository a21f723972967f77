package metric

import (
	"cmp"
	"strings"
)

// IsDaemonClient reports whether a program has a daemon run its work, outside the job's cgroup and its process tree.
func IsDaemonClient(name string) bool {
	return name == "docker" || name == "docker-compose" || name == "podman-remote" || name == "nerdctl"
}

// IsRemoteShell reports whether a program starts work on other nodes without the scheduler.
func IsRemoteShell(name string) bool { return name == "ssh" || name == "rsh" }

// SelfSizing names the runtime of a program that sizes itself from the memory limit, or returns "".
// loaded is the runtime that was seen among its libraries, if any.
func SelfSizing(name, loaded string) string {
	switch name {
	case "java", "dotnet", "duckdb", "raylet", "dask", "dask-worker":
		return strings.TrimSuffix(name, "-worker")
	case "node", "nodejs", "MainThread", "node-MainThread": // from version 23, Node.js renames its first thread
		return cmp.Or(loaded, "node")
	}
	return loaded
}

// IsAlwaysListed reports whether a program changes what is safe to advise, however little it used itself.
func IsAlwaysListed(name, runtime string) bool {
	return IsDaemonClient(name) || IsRemoteShell(name) || SelfSizing(name, runtime) != ""
}
