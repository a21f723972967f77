package kernelfile

// SourceError says why a source cannot be read, and what would change that.
type SourceError struct {
	Found, Fix string
	// Absent is true if the node may simply not have what the source measures.
	Absent bool
}

// Error gives what was found, and then the fix.
func (e *SourceError) Error() string { return e.Found + "; " + e.Fix }

// Fixable returns the error of a source that should work.
func Fixable(found, fix string) error { return &SourceError{Found: found, Fix: fix} }

// Absent returns the error of a source that has nothing to measure on this node.
func Absent(found, fix string) error { return &SourceError{Found: found, Fix: fix, Absent: true} }
