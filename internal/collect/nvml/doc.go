// Package nvml reads NVIDIA GPUs through NVML. Only jobmon-probe may import it, because any call can
// hang or kill the process. It returns the driver's raw values, and says which ones it could not get,
// and why.
//
// go-nvml is pinned. After v0.12.4 and before v0.13.1 its GpmQueryDeviceSupport always
// fails, and the size of its GPM structure changes from release to release, so
// try a new version on a real card before taking it.
package nvml
