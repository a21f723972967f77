package summary

import (
	"bytes"
	"encoding/json"
	"math"
	"testing/fstest"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

const (
	epoch = 1_700_000_000.0
	mib   = 1 << 20
)

// testJob makes a job's files in memory.
type testJob struct {
	files fstest.MapFS
	schema.Manifest
}

func newJob(hosts ...string) *testJob {
	j := &testJob{files: fstest.MapFS{}, Manifest: manifest.New(schema.Identity{JobID: "1", Queue: "main"})}
	for rank, host := range hosts {
		j.Files = append(j.Files, manifest.Entry("1", host))
		j.Files[rank].NodeRank = rank
	}
	return j
}

// testLog writes a segment of a node with four CPUs.
type testLog struct {
	file         *fstest.MapFile
	start        schema.Start
	elapsed, cpu float64
}

func (j *testJob) start(host string, at float64, changes ...func(*schema.Start)) *testLog {
	name := manifest.Entry("1", host).Log
	if j.files[name] == nil {
		j.files[name] = &fstest.MapFile{}
	}
	l := &testLog{file: j.files[name], start: schema.Start{
		Event: schema.EventStart, Identity: j.Identity, Hostname: host, T: epoch + at,
		AllowedCPUs: []int{0, 1, 2, 3}, CgroupVersion: "cgroup-v2", IntervalSec: 1, UTCOffsetSec: new(11 * 3600),
	}}
	for _, change := range changes {
		change(&l.start)
	}
	return l.write(l.start)
}

func (l *testLog) write(record any) *testLog {
	var line bytes.Buffer
	if err := json.NewEncoder(&line).Encode(record); err != nil {
		panic(err)
	}
	l.file.Data = append(l.file.Data, line.Bytes()...)
	return l
}

// busy adds a window for each load. A load of 100 is one CPU, and 100 MiB.
func (l *testLog) busy(dt float64, loads ...float64) *testLog {
	for _, load := range loads {
		l.write(l.sample(dt, load))
	}
	return l
}

// each adds a window of one busy CPU for each value, which set puts in it.
func (l *testLog) each(dt float64, set func(*schema.Sample, float64), values ...float64) *testLog {
	for _, value := range values {
		sample := l.sample(dt, 100)
		set(&sample, value)
		l.write(sample)
	}
	return l
}

func (l *testLog) sample(dt, load float64) schema.Sample {
	l.elapsed += dt
	l.cpu += load * dt / 100
	memory := uint64(load) * mib
	return schema.Sample{
		Event: schema.EventSample, T: l.now(), DtSec: dt, IntervalSec: l.start.IntervalSec,
		ElapsedSec: &l.elapsed, CPUPctSum: load, CPUUsageSec: &l.cpu, CgroupMemBytes: &memory, MemWorkingBytes: new(memory / 2),
	}
}

func (l *testLog) now() float64 { return math.Round((l.start.T+l.elapsed)*1000) / 1000 }

// mark names a phase that begins some time after the last sample.
func (l *testLog) mark(name string, after float64) *testLog {
	return l.write(schema.Mark{Event: schema.EventMark, T: l.now() + after, Name: name})
}

func (l *testLog) end(status int) {
	l.write(schema.End{Event: schema.EventEnd, T: l.start.T + l.elapsed, Exit: schema.ExitOf(&status), DurationSec: l.elapsed, CPUCoreSeconds: l.cpu})
}

func (j *testJob) merge() schema.Merged {
	merged, _ := FromLogs(j.files, j.Manifest)
	return merged
}

// save writes each node's summary, as its logger would.
func (j *testJob) save() {
	for _, entry := range append(j.EarlierFiles, j.Files...) {
		fold, _ := Replay(j.files, entry.Log)
		if s, ok := fold.Summary(); ok {
			j.files[entry.Summary] = &fstest.MapFile{}
			(&testLog{file: j.files[entry.Summary]}).write(s)
		}
	}
}

func booked(attempt, cpus int, start float64) func(*schema.Start) {
	return func(s *schema.Start) {
		s.Attempt = attempt
		s.Booking = &schema.Booking{Source: "scheduler", NCPUs: &cpus, MemBytes: new(uint64(cpus) << 30), JobStart: new(epoch + start)}
	}
}
