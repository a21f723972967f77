// Package nvml builds a stand-in for NVIDIA's libnvidia-ml.so.1, so that the real probe and the real
// binding can run where there is no GPU.
//
// The library shows the scene in the file $NVML_SCENE, and reads it again when
// it is replaced. A line is "gpu", "mig" (an instance of the card above) or
// "driver", and then key=value words, of which the last for a key counts:
//
//	gpu uuid=GPU-a1 name=NVIDIA_H100 util=92 mem_busy=5~60/20 energy_mj=0+300000 mem_temp=lost xid=79@10
//
// A number may rise each second (0+300000), or swing between two with a period
// (5~60/20). In its place a word makes the call fail: unsupported (as does a
// missing key), lost, denied, unknown, unloaded, mismatch, hang or crash. The key
// "all" does that to each call on a card, and the driver's key "init" to
// nvmlInit. An XID comes some seconds after the scene was written. A card with
// file=/dev/nvidia0 is left out where a device cgroup forbids that file. The
// driver's key "opened" names a file that lists the cards which were opened, and with
// "must_attach" a card can be opened only after a full nvmlInit.
//
// To try jobmon with it by hand:
//
//	make build
//	cc -shared -fPIC -I "$(go list -m -f '{{.Dir}}' github.com/NVIDIA/go-nvml)/pkg/nvml" \
//		-o bin/libnvidia-ml.so.1 tests/nvml/standin/*.c -lm
//	echo 'gpu uuid=GPU-1 name=Stand-in util=70~100 mem_busy=9 sm_active=80 power_mw=120000' >bin/scene
//	LD_LIBRARY_PATH=$PWD/bin NVML_SCENE=$PWD/bin/scene bin/jobmon run -- sleep 10
package nvml

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/tests/rig"
)

// Library is the stand-in, compiled but not yet linked.
type Library struct{ object string }

// Compile compiles the stand-in in dir, against the binding's own nvml.h.
func Compile(dir string) (Library, error) {
	l := Library{filepath.Join(dir, "standin.o")}
	return l, compile("cc", "-r", "-nostdlib", "-o", l.object)
}

func compile(compiler string, flags ...string) error {
	const binding = "github.com/NVIDIA/go-nvml"
	if _, err := run(exec.Command("go", "mod", "download", binding)); err != nil {
		return err
	}
	module, err := run(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", binding))
	if err != nil {
		return err
	}
	sources, _ := filepath.Glob(filepath.Join(rig.Top(), "tests/nvml/standin/*.c"))
	_, err = run(exec.Command(compiler, slices.Concat([]string{"-O1", "-Wall", "-fPIC", "-I", module + "/pkg/nvml"}, sources, flags)...))
	return err
}

// Link makes libnvidia-ml.so.1 in dir, without the symbols that match lacking.
func (l Library) Link(dir string, lacking ...string) error {
	script := filepath.Join(dir, "standin.map")
	hidden := append([]string{"now", "current", "*_of"}, lacking...)
	if err := os.WriteFile(script, []byte("{ local: "+strings.Join(hidden, "; ")+"; };"), 0o644); err != nil {
		return err
	}
	_, err := run(exec.Command("cc", "-shared", "-Wl,-soname,libnvidia-ml.so.1,--version-script,"+script,
		"-o", filepath.Join(dir, "libnvidia-ml.so.1"), l.object, "-lm"))
	return err
}

// Build puts the stand-in in dir, and a jobmon-probe that can load it.
func Build(dir string) (Library, error) {
	probe := exec.Command("go", "build", "-o", dir+"/", "./cmd/jobmon-probe")
	probe.Env = append(os.Environ(), "CGO_ENABLED=1", "CGO_CFLAGS=-O2 -g -Wno-deprecated-declarations") // as the Makefile has them
	if _, err := run(probe); err != nil {
		return Library{}, err
	}
	l, err := Compile(dir)
	if err != nil {
		return l, err
	}
	return l, l.Link(dir)
}

// Env returns the variables that make a program load the library in libraryDir
// and see the scene in sceneDir.
func Env(libraryDir, sceneDir string) []string {
	return []string{"LD_LIBRARY_PATH=" + libraryDir, "NVML_SCENE=" + filepath.Join(sceneDir, "scene")}
}

// ProcFiles returns what the driver has in /proc for a scene.
func ProcFiles(scene ...string) map[string]string {
	files, cards, minor := map[string]string{}, 0, ""
	for _, line := range scene {
		keys := map[string]string{}
		for word := range strings.FieldsSeq(line) {
			key, value, _ := strings.Cut(word, "=")
			keys[key] = value
		}
		switch kind, _, _ := strings.Cut(line, " "); kind {
		case "gpu":
			cards, minor = cards+1, keys["minor"]
			bus := fmt.Sprintf("0000:%02x:00.0", cards)
			files["proc/driver/nvidia/gpus/"+bus+"/information"] = fmt.Sprintf(
				"Model: \t\t %s\nIRQ:   \t\t 18\nGPU UUID: \t %s\nBus Location: \t %s\nDevice Minor: \t %s\nGPU Excluded:\t No\n",
				keys["name"], cmp.Or(keys["proc_uuid"], keys["uuid"]), bus, minor)
		case "mig":
			files["proc/driver/nvidia/capabilities/gpu"+minor+"/mig/gi"+keys["gi"]+"/access"] = "DeviceFileMinor: 12\n"
		}
	}
	return files
}

// Show replaces the scene in dir.
func Show(dir string, lines ...string) error {
	next := filepath.Join(dir, "scene.next")
	if err := os.WriteFile(next, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
		return err
	}
	return os.Rename(next, filepath.Join(dir, "scene"))
}

func run(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = rig.Top(), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
