//go:build cgo

package nvml

import (
	"fmt"
	"slices"

	"github.com/NVIDIA/go-nvml/pkg/dl"
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// driver is the loaded library. The binding is linked lazily, and a call to a
// function that the library lacks ends the process, so each is looked up first.
type driver struct {
	library *dl.DynamicLibrary
	symbols map[string]bool
	gaps    wire.Gaps
	// detached is true while NVML has been started with no card attached, and none has been opened.
	detached bool
	wantsRaw bool
}

// openDriver returns the driver, or the reply that says why not. With detached, it attaches no card if the
// driver allows that.
func openDriver(detached bool) (*driver, wire.Reply) {
	d := &driver{library: dl.New("libnvidia-ml.so.1", dl.RTLD_LAZY|dl.RTLD_GLOBAL), symbols: map[string]bool{}}
	if err := d.library.Open(); err != nil {
		return nil, finalReply(schema.StatusUnavailable, "NVIDIA's library cannot be loaded: "+err.Error())
	}
	for _, symbol := range []string{"nvmlInit", "nvmlDeviceGetCount", "nvmlDeviceGetHandleByIndex"} {
		if !d.hasEither(symbol) {
			return nil, finalReply(schema.StatusUnavailable, lacks(symbol))
		}
	}
	if !d.has("nvmlDeviceGetUUID") {
		return nil, finalReply(schema.StatusUnavailable, lacks("nvmlDeviceGetUUID"))
	}
	if detached && d.has("nvmlInitWithFlags") && d.has("nvmlShutdown") && nvml.InitWithFlags(nvml.INIT_FLAG_NO_ATTACH) == nvml.SUCCESS {
		d.detached = true
		return d, wire.Reply{}
	}
	status, answer := schema.StatusFailed, nvml.Init()
	if answer == nvml.SUCCESS {
		return d, wire.Reply{}
	}
	if slices.Contains([]nvml.Return{nvml.ERROR_DRIVER_NOT_LOADED, nvml.ERROR_LIB_RM_VERSION_MISMATCH, nvml.ERROR_NO_PERMISSION}, answer) {
		status = schema.StatusUnavailable
	}
	return nil, finalReply(status, "NVML cannot start: "+explain(answer))
}

func finalReply(status, reason string) wire.Reply {
	return wire.Reply{Status: status, Reason: reason, Final: true}
}

func (d *driver) has(symbol string) bool {
	found, asked := d.symbols[symbol]
	if !asked {
		found = d.library.Lookup(symbol) == nil
		d.symbols[symbol] = found
	}
	return found
}

// hasEither is has for a function whose _v2 form the binding calls if the driver has one.
func (d *driver) hasEither(symbol string) bool { return d.has(symbol+"_v2") || d.has(symbol) }

// needs reports whether the driver has all the symbols, and records that field is left out if it does not.
func (d *driver) needs(field string, symbols ...string) bool {
	for _, symbol := range symbols {
		if !d.has(symbol) {
			d.gaps.Note(field, lacks(symbol))
			return false
		}
	}
	return true
}

func lacks(symbol string) string { return "the driver lacks " + symbol }

// explain replaces Return.Error, which would itself call into the library.
func explain(answer nvml.Return) string {
	switch answer {
	case nvml.ERROR_NOT_SUPPORTED:
		return "not supported"
	case nvml.ERROR_NO_PERMISSION:
		return "no permission"
	case nvml.ERROR_GPU_IS_LOST:
		return "the GPU is lost"
	case nvml.ERROR_RESET_REQUIRED:
		return "the GPU needs a reset"
	case nvml.ERROR_DRIVER_NOT_LOADED, nvml.ERROR_UNINITIALIZED:
		return "the driver is not loaded"
	case nvml.ERROR_LIB_RM_VERSION_MISMATCH:
		return "the library and the driver are of different versions"
	}
	return fmt.Sprintf("NVML error %d", int(answer))
}
