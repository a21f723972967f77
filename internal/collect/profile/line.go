package profile

import (
	"cmp"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The bytes that the parts of a line take, without their names.
const (
	headBytes     = len(`{"event":"job_profile","t":1700000000.000,"dt_sec":10.001,"samples":1000,"mpi_library":"","rank_mpi_pct":[],"files":[]}`)
	fileBytes     = len(`{"name":"","cpu_sec":100.01},`)
	callerBytes   = len(`"caller":"","caller_function":"",`)
	listsBytes    = len(`,"functions":[],"function_sec":[]`)
	functionBytes = len(`"",10.01,`)
)

// An item is a file, or a function in one, that a line may list.
type item struct {
	call     cpukind.Call
	seconds  float64
	priority float64
}

func fileOf(call cpukind.Call) cpukind.Call {
	call.Function = ""
	return call
}

// rank puts first what decides the kinds: the files, and the functions whose kind is not their file's.
func rank(all calls) (items []item) {
	const kindWeight = 8
	files := calls{}
	for call, seconds := range all {
		if files[fileOf(call)] += seconds; call.Function == "" {
			continue
		}
		priority := seconds
		if call.Kind() != fileOf(call).Kind() {
			priority *= kindWeight
		}
		items = append(items, item{call, seconds, priority})
	}
	for call, seconds := range files {
		items = append(items, item{call, seconds, seconds * kindWeight})
	}
	sorting.Stable(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.call.Function, b.call.Function), cmp.Compare(a.call.File, b.call.File))
	})
	return items
}

// addFiles lists as much of all as fits a line of maxBytes. A function that is left out counts for its file, and a file as unknown.
func addFiles(event *schema.ProfileWindow, all calls, maxBytes int) {
	room := maxBytes - headBytes - len(event.MPILibrary) - 3*len(event.RankMPIPct) - fileBytes - len(schema.FileUnknown)
	fits := func(size int) bool {
		if size > room {
			return false
		}
		room -= size
		return true
	}
	listed, unknownSec := map[cpukind.Call]int{}, 0.0
	for _, it := range rank(all) {
		call, seconds := it.call, metric.Round(it.seconds, 2)
		switch i, isListed := listed[fileOf(call)]; {
		case call.Function == "" && (call.File == schema.FileUnknown || seconds == 0 || !fits(sizeOfFile(call))):
			unknownSec += it.seconds
		case call.Function == "":
			listed[call] = len(event.Files)
			event.Files = append(event.Files, schema.ProfileFile{
				Name: call.File, Caller: call.Caller.File, CallerFunction: call.Caller.Function, CPUSec: seconds,
			})
		case isListed && seconds > 0 && fits(sizeOfFunction(call, &event.Files[i])):
			file := &event.Files[i]
			file.Functions, file.FunctionSec = append(file.Functions, call.Function), append(file.FunctionSec, seconds)
		}
	}
	if seconds := metric.Round(unknownSec, 2); seconds > 0 {
		event.Files = append(event.Files, schema.ProfileFile{Name: schema.FileUnknown, CPUSec: seconds})
	}
	sorting.Stable(event.Files, func(a, b schema.ProfileFile) int { return cmp.Compare(b.CPUSec, a.CPUSec) })
}

func sizeOfFile(call cpukind.Call) int {
	if call.Caller.File == "" {
		return fileBytes + len(call.File)
	}
	return fileBytes + len(call.File) + callerBytes + len(call.Caller.File) + len(call.Caller.Function)
}

func sizeOfFunction(call cpukind.Call, in *schema.ProfileFile) int {
	if in.Functions == nil {
		return listsBytes + functionBytes + len(call.Function)
	}
	return functionBytes + len(call.Function)
}
