package schema

// MixedStage is the name of a stage in which no one program had most of the CPU time.
const MixedStage = "(mixed)"

// Stage is a stretch in which one program had most of the CPU time. Its values cover all that the job ran then.
type Stage struct {
	// The program, with its script; or "(mixed)".
	Name string `json:"name"`
	// The attempt that it is in.
	Attempt int `json:"attempt,omitempty"`
	// The stages that this entry stands for. It is 1 for a node's first 100; later ones are added up by name.
	Count int `json:"count"`
	// The nodes that had it. Its values cover only those.
	Nodes int `json:"nodes"`
	Stretch
}
