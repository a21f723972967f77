package compare

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/schema"
)

// InventoryChange is one way in which the nodes of two runs differ.
type InventoryChange struct {
	// Key is the key in a node's inventory.
	Key string `json:"key"`
	// A and B are the distinct values among each run's nodes, sorted.
	A []string `json:"a"`
	B []string `json:"b"`
	// Label names the key for people.
	Label string `json:"-"`
}

// inventoryChanges leaves out what either run did not record.
func inventoryChanges(a, b *schema.Merged) (changes []InventoryChange) {
	for _, item := range []struct {
		key, label string
		value      func(*schema.Inventory) string
	}{
		{"cpu_model", "CPU model", func(i *schema.Inventory) string { return i.CPUModel }},
		{"sockets", "Sockets per node", func(i *schema.Inventory) string { return number(i.Sockets) }},
		{"cores", "Cores per node", func(i *schema.Inventory) string { return number(i.Cores) }},
		{"threads", "Hardware threads per node", func(i *schema.Inventory) string { return number(i.Threads) }},
		{"kernel", "Kernel", func(i *schema.Inventory) string { return i.Kernel }},
		{"os", "Operating system", func(i *schema.Inventory) string { return i.OS }},
	} {
		if inA, inB := distinct(a, item.value), distinct(b, item.value); inA != nil && inB != nil && !slices.Equal(inA, inB) {
			changes = append(changes, InventoryChange{Key: item.key, A: inA, B: inB, Label: item.label})
		}
	}
	return changes
}

// number is empty for a count that is unknown.
func number(n int) string {
	if n <= 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func distinct(m *schema.Merged, value func(*schema.Inventory) string) (values []string) {
	for i := range m.PerNode {
		if v := value(cmp.Or(m.PerNode[i].Inventory, &schema.Inventory{})); v != "" {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
