package schema

// Inventory is a whole node's hardware and system software, whatever share of it the job has.
type Inventory struct {
	// The processor's model name.
	CPUModel string `json:"cpu_model,omitempty"`
	// Processor sockets.
	Sockets int `json:"sockets,omitempty"`
	// Physical cores, over all sockets.
	Cores int `json:"cores,omitempty"`
	// Logical CPUs that are online. With SMT there are more of them than cores.
	Threads int `json:"threads,omitempty"`
	// The kernel's release, as uname -r prints it.
	Kernel string `json:"kernel,omitempty"`
	// The operating system, as its os-release file names it.
	OS string `json:"os,omitempty"`
}
