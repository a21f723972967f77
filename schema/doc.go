// Package schema defines the records that jobmon writes: the lines of a node's log, the node summary,
// the merged summary and the manifest. It does no I/O.
//
// The records are a contract with dashboards. Keys are only ever added, and
// none changes its type, unit or meaning. A pointer field is nil where nothing
// was measured. Fields that the format inherits from logger-rs and must always
// write hold a placeholder instead, which their comments name.
//
// The JSON Schemas in this directory and docs/reference/keys.md are generated from
// these types and their comments: run "make generate" after a change.
package schema

// The values of the "event" key.
const (
	EventStart     = "job_start"
	EventSample    = "job_log"
	EventSource    = "job_source"
	EventMark      = "job_mark"
	EventSignal    = "job_signal"
	EventDisk      = "job_disk"
	EventFabric    = "job_fabric"
	EventPrograms  = "job_programs"
	EventSteps     = "job_steps"
	EventProfile   = "job_profile"
	EventWaits     = "job_waits"
	EventStacks    = "job_stacks"
	EventGPUHealth = "job_gpu_health"
	EventXID       = "job_gpu_xid"
	EventApp       = "job_app"
	EventEnd       = "job_end"
	EventManifest  = "job_manifest"
	EventMerged    = "job_summary"
)

// The values of the "schema" key.
const (
	ManifestVersion = "manifest-v1"
	MergedVersion   = "merged-v1"
)

// TimeLayout is the layout of every time string: local time, with an offset
// that has no colon.
const TimeLayout = "2006-01-02T15:04:05-0700"

// Unknown stands in an identity key whose value was not found.
const Unknown = "unknown"

// MaxNodes is the most nodes that a job may have.
const MaxNodes = 100_000
