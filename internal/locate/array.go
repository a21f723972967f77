package locate

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/archive"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// Array returns the tasks of the array that name stands for, by index, or nil
// if it stands for none. Slurm's id for an array is also one task's job id;
// PBS's may be written 123[].server, 123[], 123.server or 123. Each task's
// manifest has its ArrayJobID and ArrayIndex, whichever logger wrote it.
func Array(name, searchDir, user string) ([]Job, error) {
	if !isDigits(name[:min(len(name), 1)]) || strings.Contains(name, "/") {
		return nil, nil
	}
	dirs := Dirs(searchDir, user)
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return nil, nil
	} else if err == nil {
		dirs = append(dirs, name) // {arrayid} may have made it
	}
	// Most ids are a plain job's, which one manifest settles.
	for _, dir := range dirs {
		if job, found, err := byExactID(name, dir); found && (err != nil || !IsArray(name, job.Manifest.ArrayJobID)) {
			return nil, nil
		}
	}
	return tasksOf(name, dirs)
}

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

// tasksOf has to open other jobs too: a Slurm task's id says nothing of its array.
func tasksOf(name string, dirs []string) (tasks []Job, err error) {
	number, _, _ := strings.Cut(strings.Replace(name, "[]", "", 1), ".")
	if !isDigits(number) {
		return nil, nil
	}
	seen := map[[2]string]bool{}
	var notes []error
	for _, dir := range dirs {
		entries, _, _ := folder{path: dir}.scan() // Find tells of a directory that cannot be read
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
			if key := [2]string{m.JobID, m.Created}; IsArray(name, m.ArrayJobID) && !seen[key] {
				tasks, seen[key] = append(tasks, job), true
			}
		}
	}
	if tasks == nil {
		return nil, nil
	}
	for _, task := range tasks {
		if first := tasks[0].Manifest.ArrayJobID; task.Manifest.ArrayJobID != first {
			return nil, fmt.Errorf("array %s could be %s or %s; give the whole id", name, first, task.Manifest.ArrayJobID)
		}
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

// byTask finds a task that is written as Slurm does, 123_4. If id is a whole
// array, the error says so.
func byTask(id string, dirs []string) (task Job, found bool, err error) {
	array, index, _ := strings.Cut(id, "_")
	tasks, err := tasksOf(array, dirs)
	if tasks != nil && array == id {
		return Job{}, true, fmt.Errorf("%s is an array; name one of its tasks, such as %s", id, tasks[0].Manifest.JobID)
	}
	for _, task := range slices.Backward(tasks) {
		if strconv.Itoa(indexOf(task)) == index {
			return task, true, nil
		}
	}
	return Job{}, err != nil, err
}

// byExactID finds a job by the names that its id gives, without listing dir.
func byExactID(id, dir string) (job Job, found bool, err error) {
	in := folder{path: dir}
	for _, name := range []string{manifest.Name(id), archive.Name(id)} {
		if _, err := in.Stat(name); !isAbsent(err) {
			job, err := fromFile(in, in, name)
			return job, true, err
		}
	}
	return Job{}, false, nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
