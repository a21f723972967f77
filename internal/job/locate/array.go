package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/schema"
)

// IsArray reports whether a user who writes name means the array with that id.
func IsArray(name, arrayJobID string) bool {
	number, server, _ := strings.Cut(strings.Replace(name, "[]", "", 1), ".")
	itsNumber, itsServer, _ := strings.Cut(strings.Replace(arrayJobID, "[]", "", 1), ".")
	return arrayJobID != "" && number == itsNumber && (server == "" || strings.HasPrefix(itsServer+".", server+"."))
}

// WithArray returns lineage with the array that a PBS id such as 123[4].server
// tells of. logger-rs records only the id.
func WithArray(jobID string, lineage schema.Lineage) schema.Lineage {
	number, rest, _ := strings.Cut(jobID, "[")
	digits, server, closed := strings.Cut(rest, "]")
	if lineage.ArrayJobID != "" || !closed || !isDigits(digits) {
		return lineage
	}
	if index, err := strconv.Atoi(digits); err == nil {
		lineage.ArrayJobID, lineage.ArrayIndex = number+"[]"+server, &index
	}
	return lineage
}

// tasksOf returns the tasks of the array that name stands for, by index, or nil.
// PBS's id may be written 123[].server, 123[], 123.server or 123. It has to open
// other jobs too: a Slurm task's id says nothing of its array.
func tasksOf(name string, dirs []string) (tasks []Job, err error) {
	number, _, _ := strings.Cut(strings.Replace(name, "[]", "", 1), ".")
	if !isDigits(number) {
		return nil, nil
	}
	seen := map[[2]string]bool{}
	var notes []error
	for _, dir := range dirs {
		found := Folder{path: dir}.List(nil) // Lookup reports a directory that cannot be read
		entries := found.Jobs
		for _, name := range found.Dirs {
			if jobid.IsSpareDir(name) {
				entries = append(entries, Folder{path: dir}.Child(name).List(nil).Jobs...)
			}
		}
		for _, entry := range entries {
			byName := strings.HasPrefix(entry.ID, number+"_")
			if !byName && (number != name || !isDigits(entry.ID)) {
				continue
			}
			job, err := entry.Open()
			if err != nil {
				if byName {
					notes = append(notes, err)
				}
				continue
			}
			m := &job.Manifest
			m.Lineage = WithArray(m.JobID, m.Lineage)
			if IsArray(name, m.ArrayJobID) && !seen[job.key()] {
				tasks, seen[job.key()] = append(tasks, job), true
			}
		}
	}
	if tasks == nil {
		return nil, nil
	}
	for _, task := range tasks {
		if first := &tasks[0].Manifest; task.Manifest.ArrayJobID != first.ArrayJobID || task.Manifest.Cluster != first.Cluster {
			return nil, ambiguous(name, tasks[0], task)
		}
	}
	arrays := jobid.SplitArrays(tasks, func(task Job) jobid.Run {
		return jobid.Run{Identity: task.Manifest.Identity, Lineage: task.Manifest.Lineage, First: float64(task.created().Unix())}
	})
	if newest := arrays[len(arrays)-1]; len(arrays) > 1 {
		notes = append(notes, fmt.Errorf("left out %s of an earlier array with the id %s", human.Count(len(tasks)-len(newest), "task"), name))
		tasks = newest
	}
	slices.SortStableFunc(tasks, func(a, b Job) int { return cmp.Compare(indexOf(a), indexOf(b)) })
	tasks[0].Notes = append(tasks[0].Notes, notes...)
	return tasks, nil
}

func indexOf(task Job) int {
	if task.Manifest.ArrayIndex == nil {
		return -1
	}
	return *task.Manifest.ArrayIndex
}

// byTask finds a task that is written as Slurm does, 123_4.
func byTask(id string, dirs []string) (found []Job, err error) {
	array, index, isTask := strings.Cut(id, "_")
	if !isTask {
		return nil, nil
	}
	tasks, err := tasksOf(array, dirs)
	for _, task := range tasks {
		if strconv.Itoa(indexOf(task)) == index {
			found = append(found, task)
		}
	}
	return found, err
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
