package summary

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// stepMillis is the time over which a level is averaged.
	stepMillis = 10_000
	// A plateau ends when a step is this many times as high or as low, and differs by more than noise.
	levelFactor          = 1.6
	noiseCPUs, noiseGPUs = 0.2, 0.1
	// maxGPUUnits is the most GPUs of a node that are followed. A node can have 56 MIG instances.
	maxGPUUnits = 64
	// All nodes share plateauBudget. Each keeps its longest plateaus, within these bounds.
	plateauBudget, fewestPlateaus, mostPlateaus = 100_000, 10, 512
)

// A plateau is a stretch in which one unit stayed at about one level.
type plateau struct {
	from, to  int64   // in Unix milliseconds
	level, io float32 // io is the node's, in bytes a second
	unit      int32
}

func (p plateau) millis() int64 { return p.to - p.from }

// unit is a node's CPUs, its GPUs together, or one GPU.
type unit struct {
	kind     unitKind
	uuid     string
	index    int
	top      float64 // the highest level, over two steps
	previous float64
	open     plateau
	odd      plateau // the step after it, if that differs
	// The step so far.
	sum    float64
	millis int64
}

// levels divides the use of a node's CPUs and GPUs into plateaus, and adds it to the job's.
type levels struct {
	peers       *[unitKinds]peerLevels
	multiNode   bool
	intervalSec float64
	most        int
	units       []unit // nodeCPUs, nodeGPUs, and then each GPU
	plateaus    []plateau
	from, to    int64   // of the step
	io          float64 // bytes in the step
	ioTotal     float64
	millisTotal int64
}

func newLevels(peers *[unitKinds]peerLevels, nodes int) levels {
	return levels{
		peers: peers, multiNode: nodes > 1, most: min(max(plateauBudget/max(nodes, 1), fewestPlateaus), mostPlateaus),
		units: []unit{{kind: nodeCPUs}, {kind: nodeGPUs}},
	}
}

func (l *levels) add(w *logfile.Window, start *schema.Start) {
	if w.From != l.to {
		l.endStep()
		l.from = w.From
	}
	l.to, l.intervalSec = w.To, start.IntervalSec
	note := func(u *unit, level float64) {
		if level >= 0 && level <= 1<<14 { // not NaN, nor damage
			u.sum, u.millis = u.sum+level*float64(w.To-w.From), u.millis+w.To-w.From
		}
	}
	if l.multiNode = l.multiNode || opt.Value(start.NumNodes) > 1; l.multiNode {
		note(&l.units[nodeCPUs], w.Value(metric.CPU)/100)
	}
	if gpus := metric.GPUs(w.Sample); len(gpus) > 0 && areOwnGPUs(w.Sample, len(gpus), start) {
		var mean metric.Mean
		for i := range gpus[:min(len(gpus), maxGPUUnits)] {
			level := metric.Value(cmp.Or(gpus[i].UtilPct, gpus[i].SMActivePct)) / 100
			if mean.Add(level, 1); len(gpus) > 1 {
				note(l.unitOf(&gpus[i].GPUIdentity, i), level)
			}
		}
		if l.multiNode {
			note(&l.units[nodeGPUs], mean.Value())
		}
	}
	l.io += max(increase(w, metric.CallRead)+increase(w, metric.CallWrite), increase(w, metric.StorageRead)+increase(w, metric.StorageWrite))
	if l.to-l.from >= stepMillis-stepMillis/20 {
		l.endStep()
	}
}

func increase(w *logfile.Window, id metric.ID) float64 {
	if x := w.Increase(id); x > 0 {
		return x
	}
	return 0
}

// areOwnGPUs is false where a sample may list a neighbour's GPUs. A job on several nodes usually has them whole.
func areOwnGPUs(s *schema.Sample, gpus int, start *schema.Start) bool {
	nodes := opt.Or(start.NumNodes, 1)
	if start.Booking == nil || start.Booking.NGPUs == nil {
		return !s.GPUIsNodeScoped || nodes > 1
	}
	return !s.GPUIsNodeScoped || *start.Booking.NGPUs >= gpus*nodes
}

// unitOf is given the GPU's place in its sample, which is nearly always its place here.
func (l *levels) unitOf(id *schema.GPUIdentity, place int) *unit {
	gpus := l.units[eachGPU:]
	if place >= len(gpus) || gpus[place].uuid != id.UUID || gpus[place].index != id.Index {
		place = slices.IndexFunc(gpus, func(u unit) bool { return u.uuid == id.UUID && u.index == id.Index })
	}
	switch {
	case place >= 0:
		return &gpus[place]
	case len(gpus) >= maxGPUUnits:
		return new(unit)
	}
	l.units = append(l.units, unit{kind: eachGPU, uuid: id.UUID, index: id.Index})
	return &l.units[len(l.units)-1]
}

func (u *unit) subject() string {
	if u.kind == eachGPU && metric.Known(u.uuid) == "" {
		return "GPU " + strconv.Itoa(u.index) // in a log of logger-rs's
	}
	return u.uuid
}

func (l *levels) endStep() {
	millis := l.to - l.from
	if millis <= 0 {
		return
	}
	var all [unitKinds]moments
	for i := range l.units {
		if u := &l.units[i]; u.millis > 0 {
			level := u.sum / float64(u.millis)
			all[u.kind] = all[u.kind].plus(momentsOf(level), 1)
			l.extend(u, plateau{l.from, l.to, float32(level), float32(1000 * l.io / float64(millis)), int32(i)})
			u.top, u.previous, u.sum, u.millis = max(u.top, (level+u.previous)/2), level, 0, 0
		}
	}
	for kind, each := range all {
		if each.millis > 0 {
			l.peers[kind].add(l.from, l.to, each, l.intervalSec)
		}
	}
	l.ioTotal, l.millisTotal = l.ioTotal+l.io, l.millisTotal+millis
	l.from, l.io = l.to, 0
}

// extend lets a plateau go on across one short step that differs. A quiet node's own logger causes one, when it runs py-spy.
func (l *levels) extend(u *unit, step plateau) {
	if odd := u.odd; odd.to != 0 {
		if u.odd = (plateau{}); odd.to == step.from && u.isLike(step) {
			u.open.join(odd)
		} else {
			l.keep(u.open)
			u.open = odd
		}
	}
	switch abuts := step.from == u.open.to; {
	case abuts && u.isLike(step):
		u.open.join(step)
	case abuts && step.millis() < shortestLagSec*1000:
		u.odd = step
	default:
		l.keep(u.open)
		u.open = step
	}
}

func (u *unit) isLike(step plateau) bool {
	noise := noiseGPUs
	if u.kind == nodeCPUs {
		noise = noiseCPUs
	}
	low, high := float64(min(u.open.level, step.level)), float64(max(u.open.level, step.level))
	return high <= levelFactor*low || high-low <= noise
}

func (p *plateau) join(next plateau) {
	p.to = next.to
	share := float32(next.millis()) / float32(p.millis())
	p.level, p.io = p.level+share*(next.level-p.level), p.io+share*(next.io-p.io)
}

// keep makes room by dropping a plateau that is not low, or else the shortest.
func (l *levels) keep(p plateau) {
	if p.millis() < shortestLagSec*1000 {
		return
	}
	if l.plateaus = append(l.plateaus, p); len(l.plateaus) > l.most {
		worth := func(p plateau) int64 {
			if !l.isLow(p) {
				return 0
			}
			return p.millis()
		}
		least := slices.Index(l.plateaus, slices.MinFunc(l.plateaus, func(a, b plateau) int { return cmp.Compare(worth(a), worth(b)) }))
		l.plateaus = slices.Delete(l.plateaus, least, least+1)
	}
}

func (l *levels) isLow(p plateau) bool { return float64(p.level) <= lagShare*l.units[p.unit].top }
