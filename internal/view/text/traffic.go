package text

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

func (j *job) storage() (lines []string) {
	line := func(bound string, read, written uint64, where string) string {
		return fmt.Sprintf("%s%s read, %s written %s", bound, human.Bytes(read), human.Bytes(written), where)
	}
	ifAny := func(bound string, read, written *uint64, where string) string {
		return when(opt.Value(read)+opt.Value(written) > 0, line(bound, opt.Value(read), opt.Value(written), where))
	}
	// A task's I/O since the last scan goes with it.
	bound := when(j.CPUScope != schema.ScopeProcessTree || len(j.PerNode) != 1, "at least ")
	if j.IOReadSyscallBytes != nil && j.IOWriteSyscallBytes != nil {
		lines = append(lines, line(bound, *j.IOReadSyscallBytes, *j.IOWriteSyscallBytes, "by processes"))
	}
	stored := ifAny("", j.CgroupIOReadBytesTotal, j.CgroupIOWriteBytesTotal, "at block devices")
	if stored == "" {
		stored = ifAny(bound, &j.IOReadBytesTotal, &j.IOWriteBytesTotal, "at storage")
	}
	return append(lines, stored,
		ifAny("", j.LustreReadBytesTotal, j.LustreWriteBytesTotal, "on Lustre (node-wide)"),
		ifAny("", j.NFSReadBytesTotal, j.NFSWriteBytesTotal, "on NFS (node-wide)"))
}

// network leaves zeros out: they may be placeholders.
func (j *job) network() string {
	part := func(name string, in, out uint64) string {
		return when(in+out > 0, fmt.Sprintf("%s%s in, %s out", name, human.Bytes(in), human.Bytes(out)))
	}
	both := human.Join("; ", part("", j.NetRecvBytesTotal, j.NetSentBytesTotal), part("fabric ", opt.Value(j.IBRecvBytesTotal), opt.Value(j.IBSentBytesTotal)))
	return when(both != "", both+" (node-wide)")
}
