package check

import (
	"cmp"
	"errors"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/schema"
)

// nodeMetrics says what each source gives that needs no cgroup.
func nodeMetrics() map[string]string {
	return map[string]string{
		schema.SourceNodeCPU:     "the node's CPU use and load",
		schema.SourceNodeMemory:  "the node's memory",
		schema.SourceNodeDisk:    "the I/O of the node's own disks",
		schema.SourceDiskSpace:   "the space on the job's file systems",
		schema.SourceInfiniBand:  "InfiniBand, RoCE and Slingshot traffic",
		schema.SourceLustre:      "the node's Lustre traffic",
		schema.SourceNFS:         "the node's NFS traffic",
		schema.SourceEnergy:      "the energy of CPUs and DRAM",
		schema.SourceOtherFS:     "the node's traffic with that file system",
		schema.SourceOtherFabric: "the node's traffic over that fabric",
		schema.SourceTemperature: "the CPUs' temperature",
		schema.SourceProfile:     "where the CPU time goes, and how much of it is waiting in MPI",
	}
}

// checkNodeSource gives no warning for hardware that a node does not have.
func checkNodeSource(source schema.Source, err error) Check {
	c, gives := Check{Name: source.Name, Status: OK, Scope: source.Scope}, cmp.Or(nodeMetrics()[source.Name], source.Name)
	cause, known := errors.AsType[*kernelfile.SourceError](err)
	if !known {
		cause = &kernelfile.SourceError{Found: source.Reason}
	}
	switch {
	case source.Status == schema.StatusDisabled:
		return disabled(source.Name, gives)
	case source.Status == schema.StatusOK && source.Name == schema.SourceProfile:
		c.Found = "scope " + source.Scope + ", from perf_event_open"
	case source.Status == schema.StatusOK:
		c.Found = withNote("scope "+source.Scope+", from "+cmp.Or(source.Path, "statfs"), source.Reason)
	case cause.Absent:
		c.Found = "none: " + source.Reason
	default:
		c.Found = cause.Found
		return c.warn(gives, cmp.Or(cause.Fix, "leave it out with --disable "+source.Name))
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
