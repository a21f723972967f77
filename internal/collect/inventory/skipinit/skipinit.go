// Package skipinit keeps gopsutil's cpu package from reading /proc/stat twice
// while it is initialised. Every jobmon process would pay for that, and the cost
// grows with the node's CPUs and interrupts.
//
// Go initialises packages in the order of their import paths, so this one comes
// first and points gopsutil at nothing. A test of package inventory checks it.
package skipinit

import "os"

const variable = "HOST_PROC"

var original, wasSet = os.LookupEnv(variable) //nolint:gochecknoglobals // kept from one init to another

func init() { _ = os.Setenv(variable, os.DevNull) } //nolint:gochecknoinits // it has to precede gopsutil's init

// Restore puts the environment back. Call it from the init of a package that imports gopsutil.
func Restore() {
	if wasSet {
		_ = os.Setenv(variable, original)
	} else {
		_ = os.Unsetenv(variable)
	}
}
