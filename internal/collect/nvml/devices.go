//go:build cgo

package nvml

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// device is a card, or a MIG instance of one.
type device struct {
	*driver
	gpumask.Unit
	identity   schema.GPUIdentity
	own, card  nvml.Device // the same but for a MIG instance
	instanceID int         // -1 if unknown

	// unopened is true for a card that is known only from /proc.
	unopened, hasInstances bool

	chosen     bool
	profile    profile
	linkErrors map[linkCounter]uint64
	// fatal is an error after which the card is not queried again in this reading.
	fatal   nvml.Return
	wasLost bool
	raw     []wire.RawValue // of this reading
}

func (d *device) isMIG() bool { return d.identity.ParentUUID != "" }

// succeeded reports whether the call for field succeeded, and records the reason if it did not.
func (d *device) succeeded(field string, answer nvml.Return) bool {
	switch answer {
	case nvml.SUCCESS:
		return true
	case nvml.ERROR_GPU_IS_LOST, nvml.ERROR_DRIVER_NOT_LOADED, nvml.ERROR_UNINITIALIZED:
		d.fatal = answer
	default:
		d.gaps.Note(field, explain(answer))
	}
	return false
}

// canCall reports whether the calls for field may be made.
func (d *device) canCall(field string, symbols ...string) bool {
	return d.fatal == nvml.SUCCESS && d.needs(field, symbols...)
}

// query makes one call, if it can be made, and returns nil unless it succeeds.
func query[T any](d *device, field, symbol string, call func() (T, nvml.Return)) *T {
	if d.canCall(field, symbol) {
		if value, answer := call(); d.succeeded(field, answer) {
			d.noteRaw(field, symbol, value)
			return &value
		}
	}
	return nil
}

func (d *device) noteRaw(field, symbol string, value any) {
	if d.wantsRaw {
		d.raw = append(d.raw, wire.RawValue{Key: field, From: symbol, Value: fmt.Sprintf("%+v", value)})
	}
}

// withFallback combines two calls for one value. The second is made if the driver lacks the first, or
// exports it but no longer supports it.
func withFallback[T any](d *device, symbol string, call func() (T, nvml.Return), fallbackSymbol string, fallback func() (T, nvml.Return)) (string, func() (T, nvml.Return)) {
	switch {
	case !d.has(fallbackSymbol):
		return symbol, call
	case !d.has(symbol):
		return fallbackSymbol, fallback
	}
	return symbol, func() (T, nvml.Return) {
		value, answer := call()
		if answer == nvml.ERROR_DEPRECATED || answer == nvml.ERROR_FUNCTION_NOT_FOUND || answer == nvml.ERROR_NOT_SUPPORTED {
			return fallback()
		}
		return value, answer
	}
}

// list returns the devices in NVML's order. fenced is true if the node has more devices than that:
// under a device cgroup, the driver either omits them or refuses access.
func (d *driver) list(sysroot string) (devices []*device, fenced bool, answer nvml.Return) {
	count, answer := nvml.DeviceGetCount()
	if answer != nvml.SUCCESS {
		return nil, false, answer
	}
	places := 0
	for index := range count {
		card := &device{driver: d, identity: schema.GPUIdentity{Index: index, Name: schema.Unknown}}
		card.Card = places
		if opened := card.open(nvml.DeviceGetHandleByIndex(index)); card.fatal != nvml.ERROR_NO_PERMISSION {
			devices, places = append(devices, opened...), places+1
		}
	}
	onNode, _ := os.ReadDir(filepath.Join("/", sysroot, driverDir, "gpus")) // where that is hidden, nothing is known
	return devices, places < max(count, len(onNode)), nvml.SUCCESS
}

// open takes a card's handle, and returns the card or its MIG instances. A card that cannot be opened
// is returned with no UUID, or the next one would get its index.
func (d *device) open(handle nvml.Device, answer nvml.Return) []*device {
	uuid := ""
	if answer == nvml.SUCCESS {
		uuid, answer = handle.GetUUID()
	}
	if answer != nvml.SUCCESS {
		d.UUID, d.CardUUID, d.fatal = "", "", answer
		return []*device{d}
	}
	d.own, d.card, d.UUID, d.CardUUID, d.identity.UUID = handle, handle, uuid, uuid, uuid
	d.name()
	if d.File == "" && d.has("nvmlDeviceGetMinorNumber") {
		if minor, answer := handle.GetMinorNumber(); answer == nvml.SUCCESS {
			d.File = "/dev/nvidia" + strconv.Itoa(minor)
		}
	}
	if d.has("nvmlDeviceGetNumaNodeId") { // it is supported only where the GPU is a NUMA node
		if node, answer := handle.GetNumaNodeId(); answer == nvml.SUCCESS && int32(node) >= 0 {
			d.identity.MemKind = schema.GPUMemNUMA
		}
	}
	if d.isSplit() {
		return d.instances()
	}
	return []*device{d}
}

func (d *device) name() {
	if name := query(d, "name", "nvmlDeviceGetName", d.own.GetName); name != nil {
		d.identity.Name = *name
	}
}

func (d *device) isSplit() bool {
	if !d.has("nvmlDeviceGetMigMode") {
		return false
	}
	mode, _, answer := d.card.GetMigMode()
	return answer == nvml.SUCCESS && mode == nvml.DEVICE_MIG_ENABLE
}

// instances returns the card's MIG instances that the probe may open.
func (d *device) instances() (found []*device) {
	const field = "MIG instances"
	slots := query(d, field, "nvmlDeviceGetMaxMigDeviceCount", d.card.GetMaxMigDeviceCount)
	if slots == nil || !d.canCall(field, "nvmlDeviceGetMigDeviceHandleByIndex") {
		return nil
	}
	for slot := range *slots {
		instance := *d
		var answer nvml.Return
		if instance.own, answer = d.card.GetMigDeviceHandleByIndex(slot); answer == nvml.SUCCESS {
			instance.UUID, answer = instance.own.GetUUID()
		}
		if answer != nvml.SUCCESS {
			continue // the slot is empty, or another job's
		}
		instance.identity.UUID, instance.identity.ParentUUID, instance.instanceID = instance.UUID, d.UUID, -1
		instance.name()
		instance.identity.CardShare = shareOfCard(instance.identity.Name, *slots)
		if gi := query(&instance, "MIG ids", "nvmlDeviceGetGpuInstanceId", instance.own.GetGpuInstanceId); gi != nil {
			instance.instanceID = *gi
		}
		if ci := query(&instance, "MIG ids", "nvmlDeviceGetComputeInstanceId", instance.own.GetComputeInstanceId); ci != nil {
			instance.Instance = fmt.Sprintf("%d/%d", instance.instanceID, *ci)
		}
		found = append(found, &instance)
	}
	return found
}

// shareOfCard reads the number of slices in an instance's name, which ends in "3g.40gb" or, for a part
// of that, in "1c.3g.40gb". It returns 0 for any other name.
func shareOfCard(name string, slots int) float64 {
	_, profile, _ := strings.Cut(name, " MIG ")
	count, _ := strconv.Atoi(profile[:max(strings.IndexAny(profile, "cg"), 0)])
	return math.Round(1e4*min(float64(count)/float64(slots), 1)) / 1e4
}
