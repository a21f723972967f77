// Package inventory reads what a node is: its processors, kernel and operating
// system. A logger does so once, when it starts.
package inventory

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/common"
	"github.com/shirou/gopsutil/v3/cpu"

	"github.com/jobmon/jobmon/internal/collect/inventory/skipinit"
	"github.com/jobmon/jobmon/schema"
)

func init() { skipinit.Restore() } //nolint:gochecknoinits // it has to follow gopsutil's init

// gopsutil holds about 7 KiB for each thread while it reads. Beyond this many, that is worth giving back at once.
const manyThreads = 16

// Start reads the inventory under sysroot in the background. The function that
// it returns waits for the result, and returns nil after timeout or if nothing
// could be read. On older kernels, opening /proc/cpuinfo waits for every CPU.
func Start(sysroot string) (wait func(timeout time.Duration) *schema.Inventory) {
	result := make(chan schema.Inventory, 1)
	go func() {
		node := read(cmp.Or(sysroot, "/"))
		if result <- node; node.Threads > manyThreads {
			debug.FreeOSMemory()
		}
	}()
	return func(timeout time.Duration) *schema.Inventory {
		select {
		case node := <-result:
			if node != (schema.Inventory{}) {
				return &node
			}
		case <-time.After(timeout):
		}
		return nil
	}
}

// read leaves out gopsutil's host package, which runs lsb_release and takes the kernel from uname, whatever the root.
func read(root string) schema.Inventory {
	node := readCPUs(root)
	node.Kernel = readText(root, "proc/sys/kernel/osrelease")
	node.OS = prettyName(cmp.Or(readText(root, "etc/os-release"), readText(root, "usr/lib/os-release")))
	return node
}

func readCPUs(root string) (node schema.Inventory) {
	ctx := context.WithValue(context.Background(), common.EnvKey, common.EnvMap{
		common.HostProcEnvKey: filepath.Join(root, "proc"), common.HostSysEnvKey: filepath.Join(root, "sys"),
	})
	cpus, err := cpu.InfoWithContext(ctx)
	if err != nil || len(cpus) == 0 { // after an error the list is incomplete
		return node
	}
	sockets, cores := map[string]bool{}, map[[2]string]bool{}
	for _, c := range cpus {
		if c.ModelName != "Undefined" { // gopsutil's name for an Arm core that is newer than it is
			node.CPUModel = cmp.Or(node.CPUModel, strings.Join(strings.Fields(c.ModelName), " "))
		}
		if c.PhysicalID == "" { // only x86 has it in cpuinfo
			c.PhysicalID = readText(root, fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/physical_package_id", c.CPU))
		}
		if c.PhysicalID != "" && c.CoreID != "" {
			sockets[c.PhysicalID], cores[[2]string{c.PhysicalID, c.CoreID}] = true, true
		}
	}
	node.CPUModel = cmp.Or(node.CPUModel, strings.TrimSpace(cpus[0].VendorID+" "+cpus[0].Model))
	node.Sockets, node.Cores, node.Threads = len(sockets), len(cores), len(cpus)
	return node
}

// readText returns "" for a file that cannot be read.
func readText(root, name string) string {
	text, _ := os.ReadFile(filepath.Join(root, name))
	return strings.TrimSpace(string(text))
}

func prettyName(osRelease string) string {
	for line := range strings.Lines(osRelease) {
		if value, found := strings.CutPrefix(strings.TrimSpace(line), "PRETTY_NAME="); found {
			return strings.Trim(value, `"'`)
		}
	}
	return ""
}
