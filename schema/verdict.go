package schema

// The kinds of warning.
const (
	WarningMemory   = "memory"
	WarningDisk     = "disk"
	WarningSteal    = "steal"
	WarningOOM      = "oom"
	WarningSwap     = "swap"
	WarningPressure = "pressure"
	WarningGPU      = "gpu"
	WarningFabric   = "fabric"
	WarningSilent   = "silent"
	WarningClock    = "clock"

	WarningStall     = "stall"
	WarningStraggler = "straggler"
)

// Warning is one period in which there was a problem on one node.
type Warning struct {
	// "memory", "disk", "steal", "oom", "swap", "pressure", "gpu", "fabric", "silent", "clock", "stall" or "straggler".
	Kind string `json:"kind"`
	// The node. Empty for a stall of several nodes.
	Hostname string `json:"hostname"`
	// The directory, GPU, port, resource or program, where the kind has several.
	Subject string `json:"subject,omitempty"`
	// The start of its first sample's window, in Unix seconds.
	Start float64 `json:"start"`
	// The end of its last.
	End float64 `json:"end"`
	// The worst value.
	Peak float64 `json:"peak"`
	// The unit of peak: "pct", "bytes", "count" or "sec".
	Unit string `json:"unit"`
	// What happened, for people. The wording may change.
	Message string `json:"message"`
}

// Cost is what a job is charged, worked out from its booking and its elapsed time.
type Cost struct {
	// The charge in Service Units, over all attempts.
	SU float64 `json:"su"`
	// The charging model: "nci" or "slurm".
	Model string `json:"model"`
	// The name of the rates.
	Rates string `json:"rates"`
	// When they were last checked, as YYYY-MM-DD.
	RatesDate string `json:"rates_date"`
	// The resource that set the charge, or was most of it: "cpu", "memory", "gpu", "node" or "license". "billing" stands for Slurm's own number, where the rates do not explain it.
	SetBy string `json:"set_by"`
	// The calculation, for people.
	Arithmetic string `json:"arithmetic"`
	// The part of su that paid for resources that were seen to be idle.
	IdleSU *float64 `json:"idle_su,omitempty"`
	// True if the job's start or its number of GPUs is unknown, or an attempt was not measured: only what was measured is charged.
	LowerBound bool `json:"lower_bound,omitempty"`
}

// Advice is one thing to change.
type Advice struct {
	// The rule's name.
	Code string `json:"code"`
	// What to do, for people. The wording may change.
	Message string `json:"message"`
	// The measurements that the advice is based on.
	Evidence string `json:"evidence"`
	// Lines for the job script, in its scheduler's syntax.
	Directives []string `json:"directives,omitempty"`
	// What this change alone would have saved. Absent if nothing, or unknown.
	SavingSU *float64 `json:"saving_su,omitempty"`
}
