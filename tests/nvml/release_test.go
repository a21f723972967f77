package nvml

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/tests/rig"
)

// The probe of each package reads a GPU under glibc 2.28's own loader and libraries.
func TestTheReleaseRunsOnGlibc228(t *testing.T) {
	for arch, machine := range map[string]string{"amd64": "x86_64", "arm64": "aarch64"} {
		t.Run(arch, func(t *testing.T) {
			compiler, emulator := "cc", []string{}
			if arch != runtime.GOARCH {
				compiler, emulator = machine+"-linux-gnu-gcc", []string{"qemu-" + machine}
			}
			for _, tool := range append([]string{"micromamba", compiler}, emulator...) {
				if _, err := exec.LookPath(tool); err != nil {
					rig.Unavailable(t, "the release cannot be tried: "+err.Error())
				}
			}
			dir := t.TempDir()
			_, err := run(exec.Command("packaging/release-probe.sh", arch, dir))
			rig.Must(t, err)
			cache, err := os.UserCacheDir()
			rig.Must(t, err)
			root := cmp.Or(os.Getenv("SYSROOT_"+strings.ToUpper(arch)), filepath.Join(cache, "jobmon", "glibc-2.28-"+arch, machine+"-conda-linux-gnu/sysroot"))
			rig.Must(t, compile(compiler, "--sysroot="+root, "-isystem", root+"/usr/include", "-B"+root+"/usr/lib64", "-L"+root+"/lib64",
				"-shared", "-o", dir+"/libnvidia-ml.so.1", "-lm"))

			loader := []string{root + "/lib64/ld-2.28.so", "--inhibit-cache", "--library-path", root + "/lib64:" + dir}
			argv := slices.Concat(emulator, loader, []string{dir + "/jobmon-probe", wire.ServeFlag})
			gpus := start(t, exec.Command(argv[0], argv[1:]...), dir, H100(0, busy)).readTwice().GPUs
			same(t, "busy, and SMs active", []float64{*gpus[0].UtilPct, *gpus[0].SMActivePct}, []float64{92, 0.76})
		})
	}
}
