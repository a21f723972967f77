package kernelfile

// Transfer is the pair of counters that every kind of storage has.
type Transfer struct{ ReadBytes, WriteBytes uint64 }

// Advance adds the increase between two readings. A counter that decreased adds nothing.
func (t *Transfer) Advance(from, to Transfer) {
	t.ReadBytes += to.ReadBytes - min(to.ReadBytes, from.ReadBytes)
	t.WriteBytes += to.WriteBytes - min(to.WriteBytes, from.WriteBytes)
}
