package stall

import (
	"cmp"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The idle background of a node, which docs/reference/advice.md lists. Rates are per second. A job's
// cgroup holds the logger too, which reads and writes a little for each sample.
const (
	kib, mib = 1 << 10, 1 << 20

	idleCPUs, idleCPUsPerProcess, cpuBurstSec = 0.03, 0.001, 0.5
	// Up to lowCPUs is background too, if the process scan shows that no program used more than idleProgramCPUs for each process.
	lowCPUs, lowCPUBurstSec, idleProgramCPUs = 0.25, 2, 0.05
	// Threads that wait for a CPU for this share of the time are starved, not idle.
	starvedShare, starvedBurstSec = 0.25, 5
	// Work may run outside the job's cgroup, if others keep this share of the job's own CPUs busy.
	outsideShare = 0.8
	// The scan misses processes that live briefly, but each of them makes some hundred page faults.
	idleFaults, faultBurst = 50, 3000

	idleGPUs, gpuBurstSec                 = 0.02, 0.2
	idleRead, readPerSample, readBurst    = 64 * kib, 32 * kib, 4 * mib
	idleWrite, writePerSample, writeBurst = 8 * kib, 8 * kib, mib
	idleGrowth, growthBurst               = 128 * kib, 16 * mib
	idleTraffic, trafficBurst             = mib, 32 * mib
	// A node only spins if nearly all its CPU time is waiting, and this many CPUs at most were seen to do something
	// else. The job's own code has next to no samples: a program that communicates much has some between its calls.
	otherCPUs                         = 0.5
	ownCodeShare, ownCodeBurstSamples = 0.001, 0.9
	// With fewer samples than this, that may be chance.
	leastSpinSamples = 500
	// After a job_waits, the logger and py-spy use CPU time for excusedCPUSec. Their reads show at the next process scan.
	excusedCPUSec, excusedReadSec = 10, 45
)

// budget tells use above a background rate from noise, and from counters that are read seldom and so rise in steps.
type budget struct{ spent float64 }

// exceeds reports whether the use has been more than a burst over what was allowed. An amount that is NaN counts as none.
func (b *budget) exceeds(used, allowed, burst float64) bool {
	if math.IsNaN(used) {
		used = 0
	}
	spent := b.spent + used - allowed
	b.spent = min(max(spent, 0), burst)
	return spent > burst
}

// activity is what one window shows. Each field is true if there was more than the background.
type activity struct {
	other   bool // I/O, GPU work, memory that grows, or work outside the job
	cpu     bool // above idleCPUs
	highCPU bool // above lowCPUs, or processes that the scan misses
	traffic bool // of the whole node, which may be a neighbour's
}

// activityMeter turns windows into activity.
type activityMeter struct {
	cpu, lowCPU, starved, faults, gpu, read, written, growth, traffic, outside, ownCode budget

	memory                  float64
	cpuExcused, readExcused float64 // until these times
}

func (m *activityMeter) excuse(w *schema.Waits) {
	if m.readExcused = w.T + excusedReadSec; w.StacksFollow {
		m.cpuExcused = w.T + excusedCPUSec
	}
}

func (m *activityMeter) measure(w *logfile.Window, start *schema.Start) (a activity) {
	s, sec := w.Sample, w.GapSec
	cpu, faults := w.Increase(metric.CPUTime), w.Increase(metric.MinorFaults)
	read, written := largest(w, metric.CallRead, metric.StorageRead), largest(w, metric.CallWrite, metric.StorageWrite)
	memory := float64(opt.Or(s.MemWorkingBytes, s.RSSBytesSum))
	growth := memory - cmp.Or(m.memory, memory)
	if m.memory = memory; s.T-sec < m.cpuExcused {
		cpu, growth = 0, 0
	}
	if s.T-sec < m.readExcused {
		read, faults = 0, 0
	}

	a.cpu = m.cpu.exceeds(cpu, sec*min(idleCPUs+idleCPUsPerProcess*float64(s.NProcs), lowCPUs), cpuBurstSec)
	a.highCPU = anyOf(m.lowCPU.exceeds(cpu, sec*lowCPUs, lowCPUBurstSec), m.faults.exceeds(faults, sec*idleFaults, faultBurst))
	if m.starved.exceeds(w.Increase(metric.CPUPressure), sec*starvedShare, starvedBurstSec) {
		a.cpu, a.highCPU = true, true
	}
	traffic := largest(w, metric.NetRecv, metric.NetSent, metric.FabricRecv, metric.FabricSent, metric.SharedRead, metric.SharedWrite)
	a.traffic = m.traffic.exceeds(traffic, sec*idleTraffic, trafficBurst)

	gpus, samples := busyGPUs(s, start), max(sec/max(w.DtSec, 0.01), 1)
	own := float64(len(s.AllowedCPUs))
	confined := s.CgroupMemBytes != nil && own <= float64(opt.Value(start.BookedCPUs))
	a.other = anyOf(math.IsNaN(cpu), math.IsNaN(gpus),
		confined && m.outside.exceeds(w.Increase(metric.CpusetTime)-cpu, sec*outsideShare*own, own),
		a.traffic && math.IsNaN(w.Increase(metric.CallRead)), // nothing else shows I/O on a network file system
		m.gpu.exceeds(gpus*w.DtSec, sec*idleGPUs, gpuBurstSec),
		m.read.exceeds(read, sec*idleRead+samples*readPerSample, readBurst),
		m.written.exceeds(written, sec*idleWrite+samples*writePerSample, writeBurst),
		m.growth.exceeds(growth, sec*idleGrowth, growthBurst))
	return a
}

// anyOf is "or" with every operand evaluated, so that each budget sees each window.
func anyOf(conditions ...bool) bool { return slices.Contains(conditions, true) }

// largest returns the largest increase among some counters, or 0 if none was measured.
func largest(w *logfile.Window, ids ...metric.ID) (most float64) {
	for _, id := range ids {
		if increase := w.Increase(id); increase > most {
			most = increase
		}
	}
	return most
}

// busyGPUs returns the busy share of the job's busiest GPU. It is NaN if the job has a GPU that was not measured.
func busyGPUs(s *schema.Sample, start *schema.Start) (most float64) {
	var booked *int
	if start.Booking != nil {
		booked = start.Booking.NGPUs
	}
	switch {
	case booked != nil && *booked == 0 && s.GPUIsNodeScoped: // any GPUs are a neighbour's
		return 0
	case len(s.GPUs) == 0 && len(s.GPUUtilization) == 0 && opt.Value(booked) > 0:
		return math.NaN()
	}
	for _, pct := range s.GPUUtilization {
		most = max(most, pct/100)
	}
	for i := range s.GPUs {
		most = max(most, metric.Value(cmp.Or(s.GPUs[i].UtilPct, s.GPUs[i].SMActivePct))/100)
	}
	return most
}

// onlySpins reports whether a profile shows nothing but waiting. It also returns the share that is waiting.
func (m *activityMeter) onlySpins(w *schema.ProfileWindow, kinds cpukind.Seconds) (only bool, share float64) {
	total, samples := kinds.Total(), float64(w.Samples)
	if total <= idleCPUs*w.DtSec || samples == 0 {
		return false, 0
	}
	if share = kinds.Waiting() / total; w.T-w.DtSec < m.cpuExcused {
		return share > 0.5, share
	}
	own := (kinds[cpukind.Application] + kinds[cpukind.Math] + kinds[cpukind.Interpreter]) / total
	works := m.ownCode.exceeds(own*samples, ownCodeShare*samples, ownCodeBurstSamples)
	return !works && kinds.IsNearlyAllWaiting() && kinds.Work()-kinds[cpukind.Unknown] <= otherCPUs*w.DtSec, share
}

// areIdle reports whether no program used more than its background.
func areIdle(window *schema.Programs) bool {
	return !slices.ContainsFunc(window.Programs, func(p schema.Program) bool {
		return p.CPUSec > idleProgramCPUs*window.DtSec*float64(max(p.ProcsPeak, 1))
	})
}

// hideWork reports whether a program is the client of a daemon, which runs the work where it is not measured.
func hideWork(window *schema.Programs, byProcessTree bool) bool {
	return slices.ContainsFunc(window.Programs, func(p schema.Program) bool {
		return metric.IsDaemonClient(p.Name) || byProcessTree && (p.Name == "srun" || p.Name == "pbsdsh")
	})
}
