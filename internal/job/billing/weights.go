package billing

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// parseWeights reads TRESBillingWeights as slurm.conf has it. It also returns
// each license's weight. Other resources are not recorded, and count as not booked.
func parseWeights(text string) (t tres, licenses map[string]float64, err error) {
	weights := map[string]float64{}
	for item := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(strings.ToLower(item), "=")
		name = strings.TrimSpace(name)
		if !isTRES(name) {
			return t, nil, fmt.Errorf("%q is not a Slurm resource; write, for example, CPU=1.0,Mem=0.25G,GRES/gpu=2.0", strings.TrimSpace(item))
		}
		if _, twice := weights[name]; twice {
			return t, nil, fmt.Errorf("%s has two weights", name)
		}
		weight, ok := parseWeight(name, strings.TrimSpace(value))
		if !ok {
			return t, nil, fmt.Errorf("%q has no usable weight; write, for example, CPU=1.0 or Mem=0.25G", strings.TrimSpace(item))
		}
		weights[name] = weight
	}

	t = tres{cpu: weights["cpu"], perMiB: weights["mem"], gpu: weights["gres/gpu"], node: weights["node"], shard: weights["gres/shard"], mps: weights["gres/mps"]}
	licenses = map[string]float64{}
	var typed []float64
	for name, weight := range weights {
		if held, is := strings.CutPrefix(name, "license/"); is {
			licenses[held] = weight
		} else if strings.HasPrefix(name, "gres/gpu:") {
			typed = append(typed, weight)
		}
	}
	if len(typed) > 0 { // Slurm charges a GPU under its type as well
		t.gpuTypesDiffer = slices.Min(typed) != slices.Max(typed)
		t.typedGPU = slices.Max(typed)
	}
	return t, licenses, nil
}

func isTRES(name string) bool {
	kind, which, _ := strings.Cut(name, "/")
	if which == "" {
		return slices.Contains([]string{"cpu", "mem", "node", "energy", "vmem", "pages"}, name)
	}
	return slices.Contains([]string{"gres", "license", "bb", "fs", "ic"}, kind)
}

// parseWeight returns the weight of one unit, which for memory is a MiB: 0.25G is 0.25 for each GiB.
// Slurm ignores a suffix below the unit, so on memory K is the same as M.
func parseWeight(name, text string) (float64, bool) {
	units := 1.0
	if takesSuffix := name != "cpu" && name != "node"; takesSuffix && text != "" {
		if power := strings.IndexByte("kmgtp", text[len(text)-1]) + 1; power > 0 {
			if name == "mem" {
				power = max(power-2, 0)
			}
			units, text = math.Pow(1024, float64(power)), text[:len(text)-1]
		}
	}
	weight, err := strconv.ParseFloat(text, 64)
	return weight / units, err == nil && weight >= 0 && weight <= maxNumber
}

// weighLicenses reads a list as sbatch's --licenses has it: "matlab,ansys:4".
func weighLicenses(text string, weights map[string]float64) (sum float64, err error) {
	for item := range strings.SplitSeq(text, ",") {
		name, number, counted := strings.Cut(strings.TrimSpace(item), ":")
		if !counted {
			number = "1"
		}
		count, err := strconv.ParseUint(number, 10, 20)
		if err != nil {
			return 0, fmt.Errorf("%q is not a name and a count; write, for example, matlab:2", item)
		}
		weight, weighted := weights[strings.ToLower(name)]
		if !weighted {
			return 0, fmt.Errorf("weights has no License/%s", name)
		}
		sum += weight * float64(count)
	}
	return sum, nil
}
