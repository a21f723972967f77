package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// nodeFigures says what each of the whole node's sources gives.
func nodeFigures() map[string]string {
	return map[string]string{
		schema.SourceNodeCPU:     "the node's CPU use and load",
		schema.SourceNodeMemory:  "the node's memory",
		schema.SourceNodeDisk:    "the I/O of the node's own disks",
		schema.SourceDiskSpace:   "the space on the job's file systems",
		schema.SourceInfiniBand:  "InfiniBand and RoCE traffic and errors",
		schema.SourceLustre:      "the node's Lustre traffic",
		schema.SourceNFS:         "the node's NFS traffic",
		schema.SourceEnergy:      "the energy of CPUs and DRAM",
		schema.SourceTemperature: "the CPUs' temperature",
	}
}

// checkNodeSource takes the fix from the reason, which reads "what was found; what to do".
// Hardware that a node does not have is no cause for a warning.
func checkNodeSource(source schema.Source) Check {
	c, gives := Check{Name: source.Name, Status: OK, Scope: source.Scope}, cmp.Or(nodeFigures()[source.Name], source.Name)
	found, fix := source.Reason, ""
	if cut := strings.LastIndex(found, "; "); cut >= 0 {
		found, fix = found[:cut], found[cut+2:]
	}
	isAbout := func(start string) bool { return strings.HasPrefix(fix, start) }
	switch {
	case source.Status == schema.StatusDisabled:
		return disabled(source.Name, gives)
	case source.Status == schema.StatusOK:
		c.Found = withNote("scope "+source.Scope+", from "+cmp.Or(source.Path, "statfs"), source.Reason)
	case isAbout("nothing need be done"):
		c.Found = "none: " + found
	case slices.ContainsFunc([]string{"if the node has", "on a physical"}, isAbout):
		c.Found = "none: " + source.Reason
	default:
		c.Found = found
		return c.warn(gives, cmp.Or(fix, "leave it out with --disable "+source.Name))
	}
	return c
}

func disabled(name, gives string) Check {
	return Check{Name: name, Found: schema.StatusDisabled}.warn(gives, "take "+name+" out of --disable")
}

func withNote(found, note string) string {
	if note == "" {
		return found
	}
	return found + "; " + note
}
