package slurm

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestWhatAPrologsGPUNumbersCount(t *testing.T) {
	numbering := func(files map[string]string) string {
		dir := t.TempDir()
		rig.WriteFiles(t, dir, files)
		n := gpuNumbering(dir+"/slurm.conf", "n2")
		return strings.TrimSpace(n.Order + " " + strings.ReplaceAll(n.Files, "/dev/", ""))
	}
	for gres, want := range map[string]string{
		"AutoDetect=nvml":   "bus",
		"autodetect=NVIDIA": "file",
		"AutoDetect=full":   "bus-or-file",
		"":                  "bus-or-file",
		"Include missing":   "bus-or-file",
		"Include gres.conf": "bus-or-file",
		"Include more":      "listed nvidia1,nvidia0",

		"AutoDetect=rsmi\nName=gpu File=/dev/dri/renderD[129-130]":                                   "bus dri/renderD129,dri/renderD130",
		"AutoDetect=nvml\nName=gpu Type=a File=/dev/nvidia0\nName=gpu Type=b":                        "bus",
		"AutoDetect=nvml\nNodeName=n[1,3] AutoDetect=nvidia":                                         "bus",
		"AutoDetect=nvml\nNodeName=n[1-2] AutoDetect=off Name=gpu File=/dev/nvidia[1-2]":             "listed nvidia1,nvidia2",
		"NodeName=n1 Name=gpu File=/dev/nvidia0\nNodeName=n2 Name=gpu File=/dev/nvidia3":             "listed nvidia3",
		"Name=gpu MultipleFiles=/dev/dri/card1,/dev/dri/renderD128\nName=mps File=/dev/nvidia0":      "listed dri/renderD128",
		"# AutoDetect=nvml\r\nName = gpu \\\r\n\tFile = \"/dev/nvidia[0-1]\" # not /dev/nvidia2\r\n": "listed nvidia0,nvidia1",
	} {
		more := "Name=gpu File=/dev/nvidia1\nName=gpu File=/dev/nvidia0"
		if got := numbering(map[string]string{"gres.conf": gres, "more": more, "cgroup.conf": "ConstrainDevices=yes"}); got != want {
			t.Errorf("%q: %q, want %q", gres, got, want)
		}
	}
	if got := numbering(map[string]string{"gres.conf": "AutoDetect=nvidia", "cgroup.conf": "ConstrainDevices=no"}); got != "" {
		t.Errorf("with no device cgroup the numbers are CUDA's own, not %q", got)
	}
}
