// Package manifest names a job's files, and handles the manifest that
// lists them: publishing it, joining it from any number of nodes without a
// lock, reading it, and rebuilding it from the logs.
package manifest

import (
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

const (
	prefix         = "psutil_"
	manifestSuffix = ".manifest.json"
	summarySuffix  = ".summary.json"
	logSuffix      = ".log"
)

// Name returns the file name of a job's manifest.
func Name(jobID string) string { return prefix + Safe(jobID) + manifestSuffix }

// New returns a job's manifest with no nodes yet.
func New(job schema.Identity) schema.Manifest {
	return schema.Manifest{
		Event: schema.EventManifest, Schema: schema.ManifestVersion, Identity: job,
		Files: []schema.NodeFiles{}, MergedSummary: prefix + Safe(job.JobID) + summarySuffix,
	}
}

// Entry returns the usual file names of one of a job's hosts.
func Entry(jobID, host string) schema.NodeFiles {
	return entryFor(host, prefix+Safe(jobID)+"_"+Safe(host)+logSuffix)
}

func entryFor(host, log string) schema.NodeFiles {
	return schema.NodeFiles{Hostname: host, Log: log, Summary: log + summarySuffix}
}

// Safe returns value as it stands in a file name: each character outside
// A-Za-z0-9._- becomes "_", and an empty value becomes "unknown".
func Safe(value string) string { return logfile.SafeName(value) }
