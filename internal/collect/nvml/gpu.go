// Package nvml owns reading NVIDIA GPUs through NVML, and belongs in jobmon-probe
// alone: any call may hang or kill the process. It reports the driver's raw
// figures, and says which it could not get, and why.
//
// go-nvml is pinned. After v0.12.4 and before v0.13.1 its GpmQueryDeviceSupport always
// fails, and the size of its GPM structure changes from release to release, so
// try a new version on a real card before taking it.
package nvml
