package billing

import "strings"

// everyKey has the keys of both models and of every level, and what people may call them.
const everyKey = "name date model queues priority_flags rate cores_per_node mem_per_node cpus_per_gpu weights licenses " +
	"partitions tres_billing_weights billing_weights cpus_per_node memory_per_node cores_per_gpu charge_rate usage_factor"

// resemblesAKey allows one slip in a short key, and two in a long one.
func resemblesAKey(key string) bool {
	bare := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	key = bare(strings.ToLower(key))
	for known := range strings.FieldsSeq(bare(strings.ReplaceAll(everyKey, " ", "\n"))) {
		if slips := min(len(known)/4, 2); withinSlips(key, known, slips) {
			return true
		}
	}
	return false
}

// withinSlips reports whether so many letters added, dropped, changed or swapped turn a into b.
func withinSlips(a, b string, slips int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || slips == 0 {
		return len(a)+len(b) <= slips
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinSlips(a[1:], b, slips-1) || withinSlips(a, b[1:], slips-1) || withinSlips(a[1:], b[1:], slips-1) ||
		swapped && withinSlips(a[2:], b[2:], slips-1)
}
