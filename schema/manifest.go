package schema

// Manifest is the index of a job's files. It exists before the first sample.
type Manifest struct {
	// "job_manifest".
	Event string `json:"event"`
	// "manifest-v1".
	Schema string `json:"schema"`
	Identity
	Lineage
	// When this attempt's manifest was first written.
	Created string `json:"created" schema:"time"`
	// The version of the program that wrote it.
	LoggerVersion string `json:"logger_version"`
	// What the scheduler gave the whole job.
	Booking *Booking `json:"booking,omitempty"`
	// Nodes in the last attempt.
	NodesExpected int `json:"nodes_expected"`
	// The last attempt's nodes. A log that does not exist yet is a node still starting.
	Files []NodeFiles `json:"files"`
	// Nodes that took part only in earlier attempts.
	EarlierFiles []NodeFiles `json:"earlier_files,omitempty"`
	// The name that the merged summary will have.
	MergedSummary string `json:"merged_summary"`
}

// NodeFiles is one node's entry in a manifest.
type NodeFiles struct {
	// The node's host name; the scheduler's name for it until it has started.
	Hostname string `json:"hostname"`
	// The scheduler's name for the node, where it differs from hostname.
	NodeName string `json:"node_name,omitempty"`
	// The node's place in the job's node list, or in the order of joining where that is unknown.
	NodeRank int `json:"node_rank"`
	// This node's share of the booked CPUs.
	BookedCPUs *int `json:"booked_cpus,omitempty"`
	// The log's name, in the manifest's directory.
	Log string `json:"log"`
	// The node summary's name, in the same directory.
	Summary string `json:"summary"`
}
