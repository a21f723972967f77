package slurm

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
)

// gpuNumbering says which cards the numbers in a Prolog's SLURM_JOB_GPUS stand for. They are places in
// Slurm's list of the node's GPUs, whose order follows from the files beside slurmConf.
func gpuNumbering(slurmConf, node string) gpumask.Numbering {
	unknown, dir := gpumask.Numbering{Order: gpumask.BusOrFile}, filepath.Dir(slurmConf)
	cgroup, err := readConf(dir, "cgroup.conf", 0)
	if slurmConf == "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unknown
	}
	if !slices.ContainsFunc(cgroup, func(line confLine) bool { return line.isTrue("constraindevices") }) {
		return gpumask.Numbering{} // the job sees every card, and its runtime takes the numbers as its own
	}
	gres, err := readConf(dir, "gres.conf", 0)
	if err != nil {
		return unknown
	}
	var everywhere, here string
	var files []string
	complete := true
	for _, line := range gres {
		switch names, _ := expandHosts(line["nodename"]); { // Slurm would not have started with a bad list
		case line["nodename"] == "":
			everywhere = cmp.Or(line["autodetect"], everywhere)
		case slices.Contains(names, node):
			here = cmp.Or(line["autodetect"], here)
		default:
			continue
		}
		if strings.EqualFold(line["name"], "gpu") {
			listed := line.gpuFiles()
			files, complete = append(files, listed...), complete && listed != nil
		}
	}
	numbering := unknown
	if complete {
		numbering.Files = strings.Join(files, ",")
	}
	switch strings.ToLower(cmp.Or(here, everywhere)) {
	case "nvml", "rsmi", "amd": // these fill in Links, by which Slurm sorts
		numbering.Order = gpumask.ByBus
	case "nvidia":
		numbering.Order = gpumask.ByFile
	case "", "off":
		if numbering.Files != "" {
			numbering.Order = gpumask.AsListed
		}
	}
	return numbering
}

// confLine is a line of one of Slurm's configuration files. Its keys are in lower case.
type confLine map[string]string

func (l confLine) isTrue(key string) bool {
	return slices.Contains([]string{"yes", "true", "up", "1"}, strings.ToLower(l[key]))
}

// gpuFiles returns one device file for each GPU of a line in gres.conf.
func (l confLine) gpuFiles() []string {
	if several, _ := expandHosts(l["multiplefiles"]); len(several) > 0 { // they are one GPU
		i := slices.IndexFunc(several, func(file string) bool { return strings.Contains(file, "/renderD") })
		return []string{several[max(i, 0)]}
	}
	files, _ := expandHosts(cmp.Or(l["file"], l["files"]))
	return files
}

// readConf reads a file of key=value words, and those that it includes.
func readConf(dir, name string, depth int) (lines []confLine, err error) {
	const maxDepth = 8
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	joined := strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(string(text))
	for line := range strings.Lines(joined) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) == 2 && strings.EqualFold(words[0], "include") {
			if depth == maxDepth {
				return nil, errors.New(name + " includes itself")
			}
			included, err := readConf(dir, words[1], depth+1)
			if err != nil {
				return nil, errors.New(err.Error()) // the outer file does exist
			}
			lines = append(lines, included...)
			continue
		}
		parsed := confLine{}
		for parts, i := strings.Split(line, "="), 0; i+1 < len(parts); i++ { // there may be blanks around "="
			if before, after := strings.Fields(parts[i]), strings.Fields(parts[i+1]); len(before) > 0 && len(after) > 0 {
				parsed[strings.ToLower(before[len(before)-1])] = strings.Trim(after[0], `"`)
			}
		}
		lines = append(lines, parsed)
	}
	return lines, nil
}
