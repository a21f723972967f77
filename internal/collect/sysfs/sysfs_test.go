package sysfs

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
)

// received gives a port each count in turn, and returns the bytes after each and the last doubt.
func received(t *testing.T, counts ...any) (totals, caveat string) {
	const dir = "sys/class/infiniband/mlx5_0/ports/1/counters/"
	root := t.TempDir()
	rig.WriteFiles(t, root, map[string]string{dir + "port_xmit_data": "1\n"})
	f, err := FS(root).OpenFabric()
	rig.Must(t, err)
	for _, count := range counts {
		rig.WriteFiles(t, root, map[string]string{dir + "port_rcv_data": fmt.Sprintln(count)})
		use, _ := f.Read(time.Now(), true)
		if caveat = use.Caveat; use.RecvBytes == nil {
			totals += " absent"
		} else {
			totals += fmt.Sprint(" ", *use.RecvBytes)
		}
	}
	return totals[1:], caveat
}

func TestACounterOfAllOnesIsNoReading(t *testing.T) {
	if got, caveat := received(t, 1000, uint64(math.MaxUint64), 2000); got != "0 absent 4000" || caveat != "" {
		t.Errorf("got %s, with the doubt %q", got, caveat)
	}
}

func TestAPortThatAnswersLateIsNotTakenForIdle(t *testing.T) {
	if got, caveat := received(t, "N/A (no PMA)", 2000, 3000); got != "absent absent 4000" || !strings.Contains(caveat, "mlx5_0:1 could not be read at the start") {
		t.Errorf("got %s, with the doubt %q", got, caveat)
	}
}

func TestEmptyLustreStatsAreNoClearing(t *testing.T) {
	root := t.TempDir()
	l := FS(root).OpenLustre()
	var total uint64
	for _, text := range []string{"", "read_bytes 1 samples [bytes] 1 1 500\n", "", "read_bytes 2 samples [bytes] 1 1 600\n"} {
		rig.WriteFiles(t, root, map[string]string{oldLustreDir + "/home-1/stats": text})
		moved, _ := l.Read(time.Now(), true)
		total = moved.ReadBytes
	}
	if l.Close(); total != 100 {
		t.Errorf("got %d bytes, want 100", total)
	}
}

func TestASensorsPathLeavesOutTheSysroot(t *testing.T) {
	const chip = "/sys/class/hwmon/hwmon0"
	root := t.TempDir()
	rig.WriteFiles(t, root, map[string]string{chip + "/name": "coretemp\n", chip + "/temp1_input": "50000\n"})
	thermometer, err := FS(root).OpenThermometer()
	rig.Must(t, err)
	if got := thermometer.Path(); got != chip {
		t.Errorf("got %s", got)
	}
}
