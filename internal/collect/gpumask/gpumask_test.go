package gpumask_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

func cards(uuids ...string) (units []gpumask.Unit) {
	for i, uuid := range uuids {
		units = append(units, gpumask.Unit{UUID: uuid, CardUUID: uuid, Card: i})
	}
	return units
}

func four() []gpumask.Unit { return cards("GPU-a1f0", "GPU-a2f0", "GPU-b3f0", "GPU-c4f0") }

// split is a card in three instances, then a whole one.
func split() []gpumask.Unit {
	return []gpumask.Unit{
		{UUID: "MIG-11", Card: 0, CardUUID: "GPU-a1", Instance: "1/0"},
		{UUID: "MIG-12", Card: 0, CardUUID: "GPU-a1", Instance: "2/0"},
		{UUID: "MIG-23", Card: 0, CardUUID: "GPU-a1", Instance: "13/0"},
		{UUID: "GPU-b2", Card: 1, CardUUID: "GPU-b2", Instance: ""},
	}
}

func check(t *testing.T, units []gpumask.Unit, cases map[string]string) {
	t.Helper()
	for env, want := range cases {
		mask := known.GPUMask(strings.Split(strings.ReplaceAll(env, "CVD", "CUDA_VISIBLE_DEVICES"), ";"))
		if got := fmt.Sprint(mask.Pick(units)); got != want {
			t.Errorf("%s picks %s, want %s", env, got, want)
		}
	}
}

func TestEveryFormOfTheVariable(t *testing.T) {
	check(t, four(), map[string]string{
		"": "[0 1 2 3]", "CVD=": "[]", "CVD=-1": "[]", "CVD=NoDevFiles": "[]", "CVD=4": "[]",
		"CVD=2": "[2]", "CVD=3,1": "[1 3]", "CVD=0, 2": "[0 2]", "CVD=1,": "[1]", "CVD=1,1": "[1]",
		"CVD=0,2,-1,1": "[0 2]", "CVD=0,9,1": "[0]",
		"CVD=GPU-c4f0,GPU-a1f0": "[0 3]", "CVD=GPU-b": "[2]", "CVD=GPU-B3": "[2]", "CVD=0,GPU-c": "[0 3]",
		"CVD=GPU-a": "[]", "CVD=GPU-": "[]", "CVD=GPU-b,GPU-dead,GPU-c": "[2]",
	})
}

func TestMIG(t *testing.T) {
	check(t, split(), map[string]string{
		"CVD=MIG-12": "[1]", "CVD=MIG-2,GPU-b2": "[2 3]", "CVD=MIG-1": "[]", "CVD=GPU-a1": "[0 1 2]",
		"CVD=MIG-GPU-a1/13/0": "[2]", "CVD=MIG-GPU-a1/1/0": "[0]", "CVD=MIG-GPU-b2/1/0": "[]",
		"CVD=0": "[0 1 2]", "CVD=1": "[3]", "CVD=1,2": "[1 2]", "SLURM_JOB_ID=7;CVD=1": "[1]",
	})
}

func TestSlurmsLists(t *testing.T) {
	check(t, four(), map[string]string{
		"SLURM_JOB_ID=7;SLURM_JOB_GPUS=1,3":                                         "[1 3]",
		"SLURM_JOB_ID=7;SLURM_JOB_GPUS=2,3;CVD=2":                                   "[2 3]", // the script has hidden one
		"SLURM_JOB_ID=7;SLURM_JOB_GPUS=2,3;CVD=1":                                   "[1]",
		"SLURM_JOB_ID=7;SLURM_JOB_GPUS=0,1,2,3;CVD":                                 "[0 1 2 3]",
		"SLURM_JOB_ID=7;SLURM_JOB_GPUS=0,1;SLURM_STEP_ID=0;SLURM_STEP_GPUS=3;CVD=3": "[3]",
		"SLURM_JOB_ID=7;SLURM_JOB_GPUS=0,1;SLURM_STEP_ID=0;CVD=1":                   "[1]",
	})
	// In a device cgroup, the job's GPUs 2 and 3 are 0 and 1.
	check(t, four()[2:], map[string]string{"SLURM_JOB_ID=7;SLURM_JOB_GPUS=2,3;CVD=0,1": "[0 1]", "SLURM_JOB_ID=7;SLURM_JOB_GPUS=2,3;CVD=1": "[0 1]"})
}

func TestAPrologsNumbers(t *testing.T) {
	units := four()
	for i, minor := range []string{"10", "9", "0", "1"} {
		units[i].Bus, units[i].File = fmt.Sprintf("0000:%02x:00.0", i), "/dev/nvidia"+minor
	}
	for _, c := range []struct{ order, files, numbers, want string }{
		{gpumask.ByBus, "", "0,3", "[0 3]"},
		{gpumask.ByFile, "", "0,3", "[0 2]"},
		{gpumask.ByBus, "/dev/nvidia1,/dev/nvidia9", "0", "[1]"},
		{gpumask.AsListed, "/dev/nvidia1,/dev/nvidia7,/dev/nvidia9", "1,2", "[1]"},
		{gpumask.BusOrFile, "", "0", "[]"},
		{gpumask.BusOrFile, "", "0,2,3,1", "[0 1 2 3]"},
		{gpumask.BusOrFile, "/dev/nvidia0,/dev/nvidia1", "1", "[3]"},
	} {
		mask := gpumask.Mask{Set: true, Visible: c.numbers, Allocated: c.numbers, Numbering: gpumask.Numbering{Order: c.order, Files: c.files}}
		if got := fmt.Sprint(mask.Pick(units)); got != c.want {
			t.Errorf("%v picks %s", c, got)
		}
	}
}

func TestALostCardKeepsItsNumber(t *testing.T) {
	check(t, cards("GPU-a", "", "GPU-c"), map[string]string{"CVD=2": "[2]", "CVD=1": "[1]", "CVD=GPU-b,GPU-c": "[2]"})
}

func FuzzPick(f *testing.F) {
	for _, seed := range []string{"", "0,2,-1,1", "GPU-a1", "MIG-GPU-a1/1/0", "MIG-/", "99999999999999999999"} {
		f.Add(seed, "", true)
		f.Add(seed, "0,1", false)
	}
	f.Fuzz(func(t *testing.T, visible, allocated string, byUnit bool) {
		mask := gpumask.Mask{Visible: visible, Set: true, Allocated: allocated, ByUnit: byUnit}
		for _, units := range [][]gpumask.Unit{nil, four(), split(), cards("", "GPU-a")} {
			picked := mask.Pick(units)
			if !slices.IsSorted(picked) || len(picked) > 0 && (picked[len(picked)-1] >= len(units) || mask.AdmitsNone()) {
				t.Fatalf("%+v picks %v of %v", mask, picked, units)
			}
		}
	})
}
