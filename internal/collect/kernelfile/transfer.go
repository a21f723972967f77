package kernelfile

// Transfer is the pair of counters that every kind of storage has.
type Transfer struct{ ReadBytes, WriteBytes uint64 }

// Advance adds the rise between two readings. A counter that fell adds nothing.
func (t *Transfer) Advance(from, to Transfer) {
	t.ReadBytes += to.ReadBytes - min(to.ReadBytes, from.ReadBytes)
	t.WriteBytes += to.WriteBytes - min(to.WriteBytes, from.WriteBytes)
}
