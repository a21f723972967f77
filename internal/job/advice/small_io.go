package advice

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

const (
	codeSmallIO = "small_io"
	// Calls are many from these rates on each node, which are well above the logger's own, and small below this mean size.
	manyWrites, manyReads, smallCallBytes = 10, 200, 32 << 10
	// Time in the kernel and blocked must be this share of the run, and more than the time in the job's own code.
	smallIOShare = 0.25
	// From this rate the share does not matter: a thread that waits for a file server may not count as blocked.
	veryManyCalls = 200
)

// smallIO returns the finding that the job's time went on many small operations on files, or nil.
func (j *job) smallIO() *finding {
	var seconds, reads, writes, blockedSec float64
	for _, n := range j.working() {
		seconds, reads, writes = seconds+n.DurationSec, reads+float64(n.IOReadOpsTotal), writes+float64(n.IOWriteOpsTotal)
		blockedSec += opt.Value(n.NBlockedAvg) * n.DurationSec
	}
	calls, kind, bytes, stored := writes, "write", float64(opt.Value(j.IOWriteSyscallBytes)), j.IOWriteBytesTotal+opt.Value(j.LustreWriteBytesTotal)+opt.Value(j.NFSWriteBytesTotal)
	if writes < manyWrites*seconds || bytes >= smallCallBytes*writes {
		calls, kind, bytes, stored = reads, "read", float64(opt.Value(j.IOReadSyscallBytes)), j.IOReadBytesTotal+opt.Value(j.LustreReadBytesTotal)+opt.Value(j.NFSReadBytesTotal)
		if reads < manyReads*seconds || bytes >= smallCallBytes*reads {
			return nil
		}
	}
	blockedSec = max(blockedSec, opt.Value(j.IOPressureSomeSec))
	system := opt.Value(j.CPUSystemSec)
	lost := system + blockedSec
	if j.Profile != nil { // MPI over TCP makes small calls too, and spinning threads can be in the kernel
		lost -= min(system, j.CPUCoreSeconds*waitSize(j)/100)
	}
	// Pipes and sockets count as calls too, but block no thread and reach no storage.
	onFiles := blockedSec >= stalledShare*seconds || float64(stored) >= bytes/2
	costly := lost >= smallIOShare*seconds || calls >= veryManyCalls*seconds
	if seconds == 0 || j.CPUUserSec == nil || !onFiles || !costly || lost <= *j.CPUUserSec || j.shareOfTime(j.MemPressureSomeSec) >= stalledShare {
		return nil
	}
	scratch := "$TMPDIR at many sites"
	if j.gadi {
		scratch = "$PBS_JOBFS, booked with -l jobfs"
	}
	return &finding{
		message: fmt.Sprintf("The job's time went on many small operations on files. Work on the node's own scratch space (%s), and copy the results back at the end. "+
			"If it is there already, use fewer and larger files, and sync them less often.", scratch),
		evidence: fmt.Sprintf("%.0f %s calls a second%s, of %s each; %s of the CPU time was in the kernel, and threads were blocked %s of the time",
			calls/seconds, kind, j.onEachNode(), human.Bytes(uint64(bytes/calls)), human.Percent(100*system/max(j.CPUCoreSeconds, 0.01)), human.Percent(100*min(blockedSec/seconds, 1))),
		waste: lost / (lost + *j.CPUUserSec),
	}
}

// smallFiles: the job waited on the file system, call after call.
func smallFiles(p *plan, j *job) *finding {
	f := j.smallIO()
	if f == nil || !j.cpuObserved() {
		return nil
	}
	p.noMoreCPUsThanThreads(j, j.busiestNode(), f)
	return f
}
