package schema

// The ways in which a job's energy is obtained.
const (
	EnergyWholeNodes = "whole-nodes"
	EnergyNodeShare  = "node-share"
	EnergyEstimated  = "estimated"
	EnergyMixed      = "mixed"
)

// Energy is the energy and emissions of a job, or of several added up.
type Energy struct {
	// The job's own energy, without the data centre's overhead. It is the sum of the next three.
	EnergyKWh *float64 `json:"energy_kwh,omitempty"`
	// The part that was measured on nodes that the job had to itself.
	EnergyWholeNodesKWh *float64 `json:"energy_whole_nodes_kwh,omitempty"`
	// The part that is the job's share of what was measured on shared nodes.
	EnergyNodeShareKWh *float64 `json:"energy_node_share_kwh,omitempty"`
	// The part that was not measured, and is estimated from the booking and the watts in the rates file.
	EnergyEstimatedKWh *float64 `json:"energy_estimated_kwh,omitempty"`
	// Emissions: energy_kwh x PUE x the grid's intensity. Only with those two in the rates file.
	CO2eKg *float64 `json:"co2e_kg,omitempty"`
	// How energy_kwh, and so co2e_kg, was obtained: "whole-nodes", "node-share", "estimated", or "mixed" for several of those.
	EnergyMethod string `json:"energy_method,omitempty"`
	// True if some CPUs, GPUs or time are neither measured nor estimated, so that energy_kwh is too low.
	EnergyPartial bool `json:"energy_partial,omitempty"`
}

// NodeEnergy is what one node's counters measured, whoever used it.
type NodeEnergy struct {
	// As in the node summary.
	NodeEnergyJoules *float64 `json:"node_energy_joules,omitempty"`
	// As in the node summary.
	NodeAccelEnergyJoules *float64 `json:"node_accel_energy_joules,omitempty"`
	// As in the node summary.
	CPUEnergyJoules *float64 `json:"cpu_energy_joules,omitempty"`
}
