//go:build cgo

package nvml

import (
	"math"
	"os"
	"slices"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/jobmon/jobmon/schema"
)

// maxEvents limits the events in one reading, because a faulty card can raise XIDs without end.
const maxEvents = 256

// health returns a card's error counts only for the device that represents the card.
func (d *device) health(representsCard bool) schema.GPUHealth {
	h := schema.GPUHealth{UUID: d.UUID, Lost: d.wasLost}
	if !representsCard {
		return h
	}
	h.ECCUncorrected = query(d, "ecc_uncorrected", "nvmlDeviceGetTotalEccErrors", func() (uint64, nvml.Return) {
		return d.card.GetTotalEccErrors(nvml.MEMORY_ERROR_TYPE_UNCORRECTED, nvml.VOLATILE_ECC)
	})
	if replays := query(d, "pcie_replays", "nvmlDeviceGetPcieReplayCounter", d.card.GetPcieReplayCounter); replays != nil {
		h.PCIeReplays = new(uint64(*replays))
	}
	h.RetiredPages = query(d, "retired_pages", "nvmlDeviceGetRetiredPages", func() (uint64, nvml.Return) {
		single, answer := d.card.GetRetiredPages(nvml.PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS)
		if answer != nvml.SUCCESS {
			return 0, answer
		}
		double, answer := d.card.GetRetiredPages(nvml.PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR)
		return uint64(len(single) + len(double)), answer
	})
	if d.canCall("remapped_rows", "nvmlDeviceGetRemappedRows") {
		if corrected, uncorrected, pending, failed, answer := d.card.GetRemappedRows(); d.succeeded("remapped_rows", answer) {
			h.RemappedRows, h.RemapPending, h.RemapFailed = new(uint64(corrected+uncorrected)), &pending, &failed
		}
	}
	h.NVLinkErrors = d.nvlinkErrors()
	return h
}

type linkCounter struct{ link, counter int }

// nvlinkErrors keeps each counter's last value, so that the sum does not fall when a link goes down.
func (d *device) nvlinkErrors() *uint64 {
	if d.fatal != nvml.SUCCESS {
		return nil
	}
	if d.linkErrors == nil {
		d.linkErrors = map[linkCounter]uint64{}
	}
	for link := range nvml.NVLINK_MAX_LINKS {
		if d.hasLink(link) && !d.readLinkCounters(link) {
			d.readLinkFields(link)
		}
	}
	if len(d.linkErrors) == 0 {
		d.succeeded("nvlink_errors", nvml.ERROR_NOT_SUPPORTED)
		return nil
	}
	var sum uint64
	for _, count := range d.linkErrors {
		sum += count
	}
	return &sum
}

func (d *device) hasLink(link int) bool {
	if !d.has("nvmlDeviceGetNvLinkState") {
		return true // reading its counters will show whether it exists
	}
	state, answer := d.card.GetNvLinkState(link)
	return answer == nvml.SUCCESS && state == nvml.FEATURE_ENABLED
}

func (d *device) readLinkCounters(link int) (answered bool) {
	if !d.has("nvmlDeviceGetNvLinkErrorCounter") {
		return false
	}
	for counter := range nvml.NVLINK_ERROR_COUNT {
		if count, answer := d.card.GetNvLinkErrorCounter(link, counter); answer == nvml.SUCCESS {
			d.linkErrors[linkCounter{link, int(counter)}], answered = count, true
		}
	}
	return answered
}

// readLinkFields is for the later NVLinks, whose errors are fields.
func (d *device) readLinkFields(link int) {
	var fields []nvml.FieldValue
	for _, id := range []uint32{
		nvml.FI_DEV_NVLINK_ERROR_DL_REPLAY, nvml.FI_DEV_NVLINK_ERROR_DL_RECOVERY, nvml.FI_DEV_NVLINK_ERROR_DL_CRC,
		nvml.FI_DEV_NVLINK_COUNT_RCV_ERRORS, nvml.FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS,
	} {
		fields = append(fields, nvml.FieldValue{FieldId: id, ScopeId: uint32(link)})
	}
	if !d.has("nvmlDeviceGetFieldValues") || d.card.GetFieldValues(fields) != nvml.SUCCESS {
		return
	}
	for _, f := range fields {
		if nvml.Return(f.NvmlReturn) == nvml.SUCCESS {
			d.linkErrors[linkCounter{link, int(f.FieldId)}] = valueOf(f)
		}
	}
}

// watchXIDs asks the driver to queue a card's XIDs. Earlier ones are lost.
func (r *Reader) watchXIDs(d *device) {
	const field = "XID events"
	if !d.canCall(field, "nvmlEventSetCreate", "nvmlDeviceRegisterEvents") {
		return
	}
	if !d.hasEither("nvmlEventSetWait") {
		d.gaps.Note(field, lacks("nvmlEventSetWait"))
		return
	}
	if d.isMIG() && os.Geteuid() != 0 {
		d.gaps.Note("a MIG instance's own XIDs", "without privileges, the driver gives only the whole card's")
	}
	if r.events == nil {
		events, answer := nvml.EventSetCreate()
		if !d.succeeded(field, answer) {
			return
		}
		r.events = events
	}
	d.succeeded(field, d.card.RegisterEvents(nvml.EventTypeXidCriticalError, r.events))
}

// takeXIDs empties the queue without waiting. A number that repeats within one reading is given once.
func (r *Reader) takeXIDs(devices []*device) (xids []schema.XID) {
	for i := 0; r.events != nil && i < maxEvents; i++ {
		event, answer := r.events.Wait(0)
		if answer != nvml.SUCCESS {
			break
		}
		for _, d := range devices {
			ofAnotherInstance := d.isMIG() && event.GpuInstanceId != math.MaxUint32 && int(event.GpuInstanceId) != d.instanceID
			if event.EventType != nvml.EventTypeXidCriticalError || event.Device != d.card && event.Device != d.own || ofAnotherInstance {
				continue
			}
			if xid := (schema.XID{UUID: d.UUID, XID: event.EventData}); !slices.Contains(xids, xid) {
				xids = append(xids, xid)
			}
		}
	}
	return xids
}
