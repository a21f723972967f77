package locate

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/base/parallel"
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

// A Peek reads the merged summary of a job that may be an array's task, for a caller that would read it anyway. That
// saves reading its manifest, of which the task then has only its ids and its time: see [Job.WithManifest]. It returns nil
// if it cannot read it, and is called on many cores at once.
type Peek func(*Entry) *schema.Merged

// WithManifest returns a task with all its manifest, and without the lookup's notes. After an error it has only its ids.
func (j Job) WithManifest() (Job, error) {
	if j.Notes = nil; j.Manifest.Event != "" {
		return j, nil
	}
	whole, err := j.Entry.openTask()
	if err != nil {
		return j, err
	}
	return whole, nil
}

// openTask goes by the logs if the manifest is damaged, since an array's totals would be wrong without the task.
func (e *Entry) openTask() (Job, error) {
	job, err := e.Open()
	if err != nil && len(e.Logs()) > 0 {
		return fromFile(e.folder, listed{e.folder, e.NodeFiles}, e.Logs()[0])
	}
	return job, err
}

// tasksOf returns the tasks of the array that name stands for, by index, or nil.
// PBS's id may be written 123[].server, 123[], 123.server or 123.
//
// A Slurm task's name says nothing of its array, but for an id that is no lower, unless ids have come round
// again. So other jobs are opened too, once each, and those with lower ids only if there is such an array.
func (s search) tasksOf(name string, dirs []string) (tasks []Job, err error) {
	number, _, _ := strings.Cut(strings.Replace(name, "[]", "", 1), ".")
	if !isDigits(number) {
		return nil, nil
	}
	var likely, lower []*Entry
	all := s.jobsIn(dirs)         // Lookup reports a directory that cannot be read
	manifests := map[string]int{} // only they tell a copy from another job
	for _, e := range all {
		if e.hasManifest() {
			manifests[e.ID]++
		}
	}
	for _, e := range all {
		switch isSlurms := number == name && isDigits(e.ID); {
		case !e.hasManifest() && manifests[e.ID] > 0: // some files of a copy
		case isSlurms && cmp.Or(len(e.ID)-len(number), strings.Compare(e.ID, number)) < 0:
			lower = append(lower, e)
		case isSlurms, strings.HasPrefix(e.ID, number+"_"):
			likely = append(likely, e)
		}
	}
	type opened struct {
		Job
		note error
	}
	var inRun atomic.Bool // of tasks, whose manifests are read at once, with no look at their starts
	open := func(e *Entry) (o opened) {
		byName := !isDigits(e.ID)
		if !byName && !inRun.Load() && !e.mayMention(number) {
			return o
		}
		if o.Job = s.peekAt(e, manifests[e.ID] <= 1); !IsArray(name, o.Manifest.ArrayJobID) {
			var err error
			if o.Job, err = e.openTask(); byName {
				o.note = err
			}
		}
		o.Entry, o.Manifest.Lineage = e, WithArray(o.Manifest.JobID, o.Manifest.Lineage)
		inRun.Store(IsArray(name, o.Manifest.ArrayJobID))
		return o
	}
	seen := map[[2]string]bool{}
	var notes []error
	for _, entries := range [][]*Entry{likely, lower} {
		for o := range parallel.MapOn(Readers(dirs...), slices.Values(entries), 64, open) {
			if o.note != nil {
				notes = append(notes, o.note)
			} else if IsArray(name, o.Manifest.ArrayJobID) && !seen[o.key()] {
				if tasks == nil {
					tasks = make([]Job, 0, len(entries)) // what is not used is never touched
				}
				tasks, seen[o.key()] = append(tasks, o.Job), true
			}
		}
		if tasks == nil {
			return nil, nil
		}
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

// peekAt returns no job unless the search has a Peek.
func (s search) peekAt(e *Entry, isOnlyCopy bool) Job {
	if s.peek == nil || e.Merged == "" || !isOnlyCopy {
		return Job{}
	}
	m := s.peek(e)
	if m == nil {
		return Job{}
	}
	job := Job{Dir: e.Dir, Manifest: schema.Manifest{Identity: m.Identity, Lineage: m.Lineage, Created: m.TStart}}
	job.Manifest.ArrayIndex = opt.Copy(m.ArrayIndex) // a pointer to one number keeps all the summary's in memory
	return job
}

// mayMention is false if the start of the job's manifest or summary, where its array is named, lacks an id. It opens one file.
func (e *Entry) mayMention(id string) bool {
	file, err := e.folder.Open(cmp.Or(e.Manifest, e.Merged, "."))
	if err != nil {
		return true
	}
	defer file.Close()
	var start [4096]byte
	n, _ := file.Read(start[:])
	has := func(word string) bool { return bytes.Contains(start[:n], []byte(`"`+word+`"`)) }
	return has(id) || !has("created") && !has("t_start") // which come after it
}

func indexOf(task Job) int { return opt.Or(task.Manifest.ArrayIndex, -1) }

// byTask finds a task that is written as Slurm does, 123_4.
func (s search) byTask(id string, dirs []string) (found []Job, err error) {
	array, index, isTask := strings.Cut(id, "_")
	if !isTask {
		return nil, nil
	}
	s.peek = nil // the other tasks are not wanted
	tasks, err := s.tasksOf(array, dirs)
	for _, task := range tasks {
		if strconv.Itoa(indexOf(task)) == index {
			found = append(found, task)
		}
	}
	return found, err
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
