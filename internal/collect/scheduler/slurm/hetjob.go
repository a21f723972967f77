package slurm

import (
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// bookComponents books those components of a heterogeneous job that are on j's
// nodes. A step has the first component's id, whichever ones it runs in.
func bookComponents(j *scheduler.Job, text string) {
	var bookings []schema.Booking
	records := strings.Split("\n"+text, "\nJobId=")[1:]
	for _, record := range records {
		id, _, _ := strings.Cut(record, " ")
		names, _ := expandHosts(scontrolRecord(text, id)["NodeList"]) // one that cannot be read is left out
		isHere := len(names) > 0 && slices.ContainsFunc(j.Nodes, func(n scheduler.Node) bool { return n.Name == names[0] })
		if component := (scheduler.Job{ID: id}); isHere && readScontrol(&component, text) == nil {
			bookings = append(bookings, component.Booking)
		}
	}
	if bookings == nil {
		return
	}
	b := &j.Booking
	b.NCPUs, b.MemBytes, b.NGPUs, b.Billing, b.GPUShards, b.GPUMPS = nil, nil, nil, nil, 0, 0
	for _, each := range bookings {
		b.NCPUs, b.MemBytes = opt.Sum(b.NCPUs, each.NCPUs), opt.Sum(b.MemBytes, each.MemBytes)
		b.NGPUs, b.Billing = opt.Sum(b.NGPUs, each.NGPUs), opt.Sum(b.Billing, each.Billing)
		b.GPUShards, b.GPUMPS = b.GPUShards+each.GPUShards, b.GPUMPS+each.GPUMPS
	}
	j.OtherComponents = len(records) - len(bookings)
}
