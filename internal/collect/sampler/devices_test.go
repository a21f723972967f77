package sampler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
)

const lustreDir = "sys/kernel/debug/lustre/llite/scratch-ffff01"

func lustreStats(dir string, read, written int) files {
	text := "snapshot_time 1700000000.5 secs.nsecs\nread 3 samples [usecs] 1 2 77\n"
	if read > 0 {
		text += fmt.Sprintf("read_bytes    25 samples [bytes] 1 4096 %d 99999999\n", read)
	}
	if written > 0 {
		text += fmt.Sprintf("write_bytes   25 samples [bytes] 1 4096 %d\n", written)
	}
	return files{dir + "/stats": text}
}

func TestLustre(t *testing.T) {
	const old = "proc/fs/lustre/llite/home-ffff02"
	n := startWith(t, together(lustreStats(lustreDir, 1000, 0), lustreStats(old, 50, 50)))
	check := func(what, wanted string, changed files) {
		t.Helper()
		s := n.then(changed)
		n.want(what, wanted, s.LustreReadBytesTotal, s.LustreWriteBytesTotal)
	}
	check("two mounts, and a line that is new", "510,320", together(lustreStats(lustreDir, 1500, 300), lustreStats(old, 60, 70)))
	check("cleared", "517,320", lustreStats(lustreDir, 7, 0))
	rig.Must(t, os.RemoveAll(filepath.Join(n.root, old)))
	check("unmounted", "520,321", lustreStats(lustreDir, 10, 1))
	n.wantSource("lustre", "ok", "")

	n = startWith(t, files{"sys/fs/lustre/llite/scratch-ffff01/uuid": ""})
	check("as a user", "null,null", nil)
	n.wantSource("lustre", "unavailable", "prologue")
}

type nfsMount struct {
	point, device string
	age, read     int
}

func nfsMounts(mounts ...nfsMount) files {
	stats := "device rootfs mounted on / with fstype rootfs\ndevice nfsd mounted on /proc/fs/nfsd with fstype nfsd\n"
	info := "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
	for _, m := range mounts {
		stats += fmt.Sprintf("device server:/export mounted on %s with fstype nfs4 statvers=1.1\n\topts:\trw\n\tage:\t%d\n"+
			"\tevents:\t1 2 3 4 5 6\n\tbytes:\t%d 9 9 9 %d %d 1 1\n\tper-op statistics\n\t  READ: 1 2 3 4 5 6 7 8\n\n",
			m.point, m.age, 100*m.read, m.read, 2*m.read)
		info += fmt.Sprintf("2 1 %s / %s rw shared:1 - nfs4 server:/export rw\n", m.device, m.point)
	}
	return files{"proc/self/mountstats": stats, "proc/self/mountinfo": info}
}

func TestNFS(t *testing.T) {
	home := func(age, read int) []nfsMount {
		return []nfsMount{{"/home", "0:50", age, read}, {`/bound\040here`, "0:50", age, read}}
	}
	n := startWith(t, nfsMounts(home(900, 1000)...))
	check := func(what, wanted string, mounts ...nfsMount) {
		t.Helper()
		s := n.then(nfsMounts(mounts...))
		n.want(what, wanted, s.NFSReadBytesTotal, s.NFSWriteBytesTotal)
	}
	check("a bind mount", "100,200", home(901, 1100)...)
	check("the same export, mounted apart just now", "130,260", append(home(902, 1100), nfsMount{"/auto", "0:51", 0, 30})...)
	check("an old mount that comes into view", "130,260", append(home(903, 1100), nfsMount{"/old", "0:52", 800, 7000})...)
	check("mounted anew, with the same device", "135,270", home(1, 5)...)
	check("all unmounted", "135,270")

	n = startWith(t, nfsMounts())
	check("none", "null,null")
	n.wantSource("nfs", "unavailable", "no NFS")
	n.want("one that came later", "30", n.after(30*time.Second, nfsMounts(nfsMount{"/auto", "0:51", 20, 30})).NFSReadBytesTotal)
	n.wantSource("nfs", "ok", "")
}

func TestALongMountTableIsReadSeldomButExactly(t *testing.T) {
	table := func(read int) files {
		laid := nfsMounts(nfsMount{"/home", "0:50", 900, read})
		laid["proc/self/mountstats"] += strings.Repeat("device tmpfs mounted on /run/x with fstype tmpfs\n", 5000)
		return laid
	}
	n := startWith(t, table(0))
	n.want("at a tick, and at a mark", "0,9", n.then(table(9)).NFSReadBytesTotal, n.Sample(n.now, true).NFSReadBytesTotal)
}

const raplRange = 262143328850

func raplZone(id, name string, microjoules int) files {
	dir := "sys/class/powercap/intel-rapl:" + id
	if rest, isMMIO := strings.CutPrefix(id, "mmio:"); isMMIO {
		dir = "sys/class/powercap/intel-rapl-mmio:" + rest
	}
	return files{dir + "/name": name + "\n", dir + "/energy_uj": fmt.Sprintln(microjoules), dir + "/max_energy_range_uj": fmt.Sprintln(raplRange)}
}

func TestRAPLCountsEachJouleOnce(t *testing.T) {
	zones := func(joules int) files {
		zone := func(id, name string, times int) files { return raplZone(id, name, 5e9+times*joules*1e6) }
		return together(
			zone("0", "package-0", 100), zone("0:0", "core", 70), zone("0:1", "uncore", 5), zone("0:2", "dram", 10),
			zone("0/intel-rapl:0:2", "dram", 10), zone("1", "psys", 400), zone("a", "package-1", 200),
			zone("a/intel-rapl:a:0", "dram", 20), zone("mmio:0", "package-0", 100), zone("mmio:0:0", "dram", 10))
	}
	n := startWith(t, zones(0))
	s := n.then(zones(1))
	n.want("in all, and DRAM's part", "330,30", s.CPUEnergyJoules, s.DRAMEnergyJoules)
	n.wantSource("energy", "ok", "")

	n = startWith(t, raplZone("mmio:0", "package-0", 0))
	s = n.then(raplZone("mmio:0", "package-0", 5e6))
	n.want("with MMIO alone", "5,null", s.CPUEnergyJoules, s.DRAMEnergyJoules)
}

func TestRAPLWraps(t *testing.T) {
	at := func(microjoules int) files { return raplZone("0", "package-0", microjoules) }
	n := startWith(t, at(raplRange-100e6))
	n.want("a wrap", "250", n.then(at(150e6)).CPUEnergyJoules)
	n.wantSource("energy", "ok", "")
	n.want("no number", "null", n.then(files{"sys/class/powercap/intel-rapl:0/energy_uj": "\n"}).CPUEnergyJoules)
	n.want("a counter that began again", "250", n.then(at(1e6)).CPUEnergyJoules)
	n.want("and goes on", "252", n.then(at(3e6)).CPUEnergyJoules)
	n.wantSource("energy", "ok", "lower bound")

	n = startWith(t, at(0))
	n.want("after an hour's suspension", "9", n.after(time.Hour, at(9e6)).CPUEnergyJoules)
	n.wantSource("energy", "ok", "lower bound")
}

// sensors takes "LABEL=MILLIDEGREES".
func sensors(number, chip string, readings ...string) files {
	dir := "sys/class/hwmon/hwmon" + number
	laid := files{dir + "/name": chip + "\n"}
	for i, reading := range readings {
		label, value, _ := strings.Cut(reading, "=")
		laid[fmt.Sprintf("%s/temp%d_input", dir, i+1)], laid[fmt.Sprintf("%s/temp%d_crit", dir, i+1)] = value+"\n", "100000\n"
		if label != "" {
			laid[fmt.Sprintf("%s/temp%d_label", dir, i+1)] = label + "\n"
		}
	}
	return laid
}

func TestTemperatureIsTheHottestPackages(t *testing.T) {
	drive := sensors("9", "nvme", "Composite=99000")
	zones := files{
		"sys/class/thermal/thermal_zone0/type": "acpitz\n", "sys/class/thermal/thermal_zone0/temp": "98000\n",
		"sys/class/thermal/thermal_zone1/type": "x86_pkg_temp\n", "sys/class/thermal/thermal_zone1/temp": "55000\n",
	}
	for wanted, laid := range map[string]files{
		"71.5": together(sensors("0", "coretemp", "Package id 0=60000", "Core 0=80000"), sensors("1", "coretemp", "Package id 1=71500"), zones),
		"48":   sensors("0", "k10temp", "Tctl=75000", "Tdie=48000", "Tccd1=50000"),
		"44.1": sensors("0", "k10temp", "=44125"),
		"55":   zones,
		"null": sensors("0", "coretemp", "Package id 0=-273000"),
	} {
		n := startWith(t, together(laid, drive))
		n.want("degrees", wanted, n.then(nil).CPUTempC)
	}
	n := startWith(t, sensors("0", "k10temp", "=40000"))
	n.want("five seconds on", "90", n.after(5*time.Second, sensors("0", "k10temp", "=90000")).CPUTempC)
}
