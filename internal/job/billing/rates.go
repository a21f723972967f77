// Package billing computes what a job is charged. It reads the rates file, applies a charging model,
// and estimates how much of the charge paid for idle resources. A charge depends on what was booked
// and for how long, never on the CPU time used.
package billing

import (
	_ "embed" // the built-in rates
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/schema"
)

// Gadi names the built-in rates.
const Gadi = "nci-gadi"

// The charging models.
const (
	modelNCI   = "nci"
	modelSlurm = "slurm"
)

const maxFileBytes = 1 << 20

//go:embed nci-gadi.toml
var gadiRates string

// Rates are one site's charges. They do not change once read.
type Rates struct {
	name, date, model string
	queues            map[string]Queue
	energy            energy.Rates
}

// Charges is false if there are no rates, or only those for energy.
func (r *Rates) Charges() bool { return r != nil && r.model != "" }

// Queue is one queue's charge, and the rules that a request to it must keep.
type Queue struct {
	// CPUsPerGPU is how many CPUs must be booked with each GPU; 0 if they are not tied.
	CPUsPerGPU int
	// CoresPerNode and MemPerNode are the size of a node; 0 if the model does not need it.
	CoresPerNode int
	MemPerNode   uint64

	rate    float64 // SU for each unit and hour
	formula formula
	watts   energy.Rates
}

// A formula turns a request into the units that are charged for each hour.
type formula interface {
	// lacks names what the formula needs and the booking does not have, or returns "".
	lacks(booked schema.SUInputs) string
	units(r Request) units
	// explain shows how units is calculated.
	explain(r Request) string
}

type units struct {
	charged float64
	exact   float64 // before any rounding
	setBy   string
}

// The resources that can set a charge.
const (
	CPU    = "cpu"
	Memory = "memory"
	GPU    = "gpu"
	// Reported stands for Slurm's own billing, where the rates' weights do not explain it.
	Reported = "billing"
	node     = "node"
	license  = "license"
)

// Request is an amount of each resource, over all of a job's nodes.
type Request struct {
	CPUs, MemBytes, GPUs, Nodes float64

	shards, mps float64 // parts of GPUs
}

// Load reads the rates file at path, or the built-in rates if path is [Gadi].
func Load(path string) (*Rates, error) {
	if path == Gadi {
		return Parse(Gadi, []byte(gadiRates))
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no rates file %s; give a TOML file, or %s", path, Gadi)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %s, so it is not a rates file", path, human.Bytes(maxFileBytes))
	}
	return Parse(path, text)
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".toml") }

// Queue looks a queue up. PBS routes a job from "normal" to "normal-exec", and charges it as the former.
func (r *Rates) Queue(name string) (Queue, error) {
	if q, ok := r.queues[name]; ok {
		return q, nil
	}
	if q, ok := r.queues[strings.TrimSuffix(name, "-exec")]; ok {
		return q, nil
	}
	if name == "" || name == schema.Unknown {
		return Queue{}, errors.New("the job's queue is unknown; jobmon's --queue records one")
	}
	return Queue{}, fmt.Errorf("the rates %s have no queue %q, only %s", r.name, name, human.List(slices.Sorted(maps.Keys(r.queues))))
}
