package commands

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// damagedJob is a made-up job whose logs have been through what real ones go through.
type damagedJob struct {
	*testing.T
	*rand.Rand
	id     string
	files  map[string]string
	damage []string

	cpuSec, samples, programSec float64 // before the damage
	losesLines, losesTotals     bool
}

func newDamagedJob(t *testing.T, seed int) *damagedJob {
	j := &damagedJob{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 0)), id: strconv.Itoa(seed), files: map[string]string{}}
	job := synth.Job{
		JobID: j.id, JobName: j.id, Nodes: 1 + j.IntN(3), CPUs: 2, GPUs: j.IntN(2), WholeNode: true,
		Duration: time.Duration(40+j.IntN(120)) * time.Second, Seed: uint64(seed),
	}
	m := job.Manifest()
	j.put("psutil_"+j.id+".manifest.json", j.lines(m)[0])
	segments, fromLoggerRS := 1+j.IntN(2), j.did("logger-rs", 6)
	for rank, entry := range m.Files {
		var records []any
		for n := range segments {
			job.Start = synth.DefaultStart().Add(time.Duration(n) * 10 * time.Minute)
			records = slices.AppendSeq(records, job.Records(rank))
		}
		j.count(records, fromLoggerRS)
		if !fromLoggerRS { // which has no clock or counter to tell these by
			j.stepClock(records)
			j.resetCounters(records)
		}
		j.compress(entry.Log, strings.Join(j.damageLines(j.lines(records...), fromLoggerRS), ""))
	}
	return j
}

// did decides on one kind of damage, with a chance of one in n.
func (j *damagedJob) did(what string, n int) bool {
	if j.IntN(n) > 0 {
		return false
	}
	if !slices.Contains(j.damage, what) {
		j.damage = append(j.damage, what)
	}
	return true
}

func (j *damagedJob) put(name, text string) { j.files[filepath.Join("jobs", j.id, name)] = text }

func (j *damagedJob) lines(records ...any) (lines []string) {
	for _, record := range records {
		text, err := json.Marshal(record)
		rig.Must(j.T, err)
		lines = append(lines, string(text)+"\n")
	}
	return lines
}

func (j *damagedJob) count(records []any, fromLoggerRS bool) {
	for _, record := range records {
		switch r := record.(type) {
		case *schema.Sample:
			if j.samples++; fromLoggerRS {
				r.ElapsedSec, r.CPUUsageSec, r.IntervalSec = nil, nil, 0
				j.cpuSec += r.CPUPctSum * r.DtSec / 100
			}
		case *schema.End:
			if !fromLoggerRS {
				j.cpuSec += r.CPUCoreSeconds
			}
		case *schema.Programs:
			j.programSec += r.Programs[0].CPUSec
		}
	}
}

func (j *damagedJob) stepClock(records []any) {
	if !j.did("clock step", 3) {
		return
	}
	step := []float64{-3600, -7, 5, 3600}[j.IntN(4)]
	for _, record := range records[1+j.IntN(len(records)-1):] {
		t := reflect.ValueOf(record).Elem().FieldByName("T")
		t.SetFloat(t.Float() + step)
	}
}

// resetCounters starts the counters again from zero, in the middle of a segment.
func (j *damagedJob) resetCounters(records []any) {
	if !j.did("reset", 6) {
		return
	}
	j.losesTotals = true
	var cpu float64
	var read uint64
	for _, record := range records[j.IntN(len(records)):] {
		if s, ok := record.(*schema.Sample); ok {
			cpu, read = cmp.Or(cpu, *s.CPUUsageSec), cmp.Or(read, s.IOReadBytes)
			s.CPUUsageSec, s.IOReadBytes = new(*s.CPUUsageSec-cpu), s.IOReadBytes-read
		} else if _, ok := record.(*schema.End); ok {
			return
		}
	}
}

func (j *damagedJob) damageLines(lines []string, fromLoggerRS bool) []string {
	// A stretch begins with a sample, since an event does not say whose it is.
	stretch := func() (from, to int) {
		for from = j.IntN(len(lines)); from > 0 && !strings.Contains(lines[from], schema.EventSample); {
			from--
		}
		return from, min(from+1+j.IntN(25), len(lines))
	}
	if j.did("torn lines", 3) {
		j.losesLines, j.losesTotals = true, j.losesTotals || fromLoggerRS
		for _, n := range []int{j.IntN(len(lines)), len(lines) - 1 - j.IntN(2)}[:1+j.IntN(2)] {
			lines[n] = lines[n][:1+j.IntN(len(lines[n])/2)] + []string{"\n", "", "\x00\x00"}[j.IntN(3)]
		}
	}
	if j.did("lost end", 6) {
		j.losesTotals, lines = true, lines[:len(lines)-1-j.IntN(10)]
	}
	if j.did("repeated lines", 2) {
		from, to := stretch()
		lines = slices.Insert(lines, to, slices.Clone(lines[from:to])...)
	}
	if j.did("foreign lines", 3) {
		from, to := stretch()
		foreign := strings.ReplaceAll(strings.Join(lines[from:to], ""), `"job_id":"`+j.id, `"job_id":"other`)
		if at, _ := stretch(); strings.Contains(lines[from], `"job_id":"`+j.id) && strings.HasSuffix(lines[from], "}\n") && strings.HasSuffix(lines[at], "}\n") {
			lines = slices.Insert(lines, at, foreign)
		}
	}
	if j.did("repeated log", 6) {
		lines = slices.Repeat(lines, 2)
	}
	if last := len(lines) - 1; j.did("no last newline", 4) {
		lines[last] = strings.TrimSpace(lines[last])
	}
	return lines
}

func (j *damagedJob) compress(name, text string) {
	var packed bytes.Buffer
	var packer io.WriteCloser
	switch {
	case j.did("gzip", 5):
		name, packer = name+".gz", gzip.NewWriter(&packed)
	case j.did("zstd", 4):
		name += ".zst"
		packer, _ = zstd.NewWriter(&packed) // only options can be wrong
	default:
		j.put(name, text)
		return
	}
	_, err := io.WriteString(packer, text)
	rig.Must(j.T, errors.Join(err, packer.Close()))
	j.put(name, packed.String())
}
