package human

import "testing"

func TestClosest(t *testing.T) {
	names := []string{"dir", "rate", "date", "interval", "gpu-interval", "mem_per_node"}
	for word, want := range map[string]string{
		"intervl": "interval", "itnervla": "interval", "gpu_interval": "gpu-interval", "Mem Per Node": "mem_per_node",
		"date": "date", "rates": "rate", "DIR": "dir", "dip": "", "note": "", "inter": "", "": "",
	} {
		if got := Closest(word, names); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}
