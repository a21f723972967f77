package inventory

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func x86() map[string]string {
	var cpuinfo strings.Builder
	for n := range 256 {
		fmt.Fprintf(&cpuinfo, "processor\t: %d\nvendor_id\t: AuthenticAMD\nmodel name\t: AMD EPYC 7763  64-Core Processor\nphysical id\t: %d\ncore id\t\t: %d\n\n", n, n/64%2, n%64)
	}
	return map[string]string{
		"proc/cpuinfo": cpuinfo.String(), "proc/sys/kernel/osrelease": "5.14.0-427.el9.x86_64\n",
		"etc/os-release": "NAME=\"Rocky Linux\"\nPRETTY_NAME=\"Rocky Linux 9.4 (Blue Onyx)\"\n",
	}
}

func arm(part string) map[string]string {
	files := map[string]string{"usr/lib/os-release": "PRETTY_NAME=Linux\r\n"}
	for n := range 4 {
		files["proc/cpuinfo"] += fmt.Sprintf("processor\t: %d\nCPU implementer\t: 0x41\nCPU part\t: %s\nCPU revision\t: 0\n\n", n, part)
		topology := fmt.Sprintf("sys/devices/system/cpu/cpu%d/topology/", n)
		files[topology+"physical_package_id"], files[topology+"core_id"] = fmt.Sprintln(36+n/2), fmt.Sprintln(n%2)
	}
	return files
}

func TestNodes(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  *schema.Inventory
	}{
		"x86 with SMT": {x86(), &schema.Inventory{
			CPUModel: "AMD EPYC 7763 64-Core Processor", Sockets: 2, Cores: 128, Threads: 256, Kernel: "5.14.0-427.el9.x86_64", OS: "Rocky Linux 9.4 (Blue Onyx)",
		}},
		"Arm":         {arm("0xd40"), &schema.Inventory{CPUModel: "Neoverse-V1", Sockets: 2, Cores: 4, Threads: 4, OS: "Linux"}},
		"a newer Arm": {arm("0xd4f"), &schema.Inventory{CPUModel: "ARM 0xd4f", Sockets: 2, Cores: 4, Threads: 4, OS: "Linux"}},
		"no topology": {map[string]string{"proc/cpuinfo": "processor : 0\nmodel name : X\n"}, &schema.Inventory{CPUModel: "X", Threads: 1}},
		"damaged":     {map[string]string{"proc/cpuinfo": "processor : 0\nprocessor : one\n"}, nil},
		"empty":       {nil, nil},
	} {
		root := t.TempDir()
		rig.WriteFiles(t, root, c.files)
		if diff := cmp.Diff(c.want, Start(root)(time.Minute)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestThisNode(t *testing.T) {
	t.Setenv("HOST_PROC", t.TempDir()) // gopsutil's own variable has no say
	release, err := exec.Command("uname", "-r").Output()
	rig.Must(t, err)
	node := Start("")(time.Minute)
	if node.Kernel+"\n" != string(release) || node.Threads < runtime.NumCPU() || node.CPUModel == "" {
		t.Errorf("got %+v", node)
	}
}

func TestAReadThatHangsIsLeftBehind(t *testing.T) {
	root := t.TempDir()
	rig.Must(t, os.Mkdir(root+"/proc", 0o700))
	rig.Must(t, syscall.Mkfifo(root+"/proc/cpuinfo", 0o600))
	if node := Start(root)(10 * time.Millisecond); node != nil {
		t.Errorf("got %+v", node)
	}
	rig.Must(t, os.WriteFile(root+"/proc/cpuinfo", nil, 0)) // ends the read
}

// The child would hang if it opened stat while it was initialised.
func TestInitReadsNothingAndKeepsTheEnvironment(t *testing.T) {
	const asChild = "INVENTORY_TEST_CHILD=1"
	if os.Getenv("INVENTORY_TEST_CHILD") != "" {
		fmt.Println(os.Environ())
		return
	}
	proc := t.TempDir()
	rig.Must(t, syscall.Mkfifo(proc+"/stat", 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, env := range [][]string{{"HOST_PROC=" + proc, asChild}, {asChild}} {
		child := exec.CommandContext(ctx, os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = env
		if out, err := child.Output(); err != nil || !strings.HasPrefix(string(out), fmt.Sprintln(env)) {
			t.Errorf("with %v: %v, %s", env, err, out)
		}
	}
}
