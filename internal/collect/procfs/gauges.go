package procfs

import (
	"fmt"
	"strconv"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// Gauge is a kept-open file that gives one value at each reading.
type Gauge[T any] struct {
	file   *kernelfile.File
	path   string
	buffer kernelfile.Buffer
	parse  func([]byte) (T, bool)
}

func openGauge[T any](path string, parse func([]byte) (T, bool)) (*Gauge[T], error) {
	file, err := kernelfile.OpenNonBlocking(path)
	return &Gauge[T]{file: file, path: path, parse: parse}, err
}

// Read returns the present value.
func (g *Gauge[T]) Read() (T, error) {
	text, err := g.buffer.Read(g.file)
	value, ok := g.parse(text)
	if err == nil && !ok {
		err = fmt.Errorf("%s is not in the kernel's usual form", g.path)
	}
	return value, err
}

// Close releases the file.
func (g *Gauge[T]) Close() { g.file.Close() }

// Memory is the node's.
type Memory struct{ TotalBytes, AvailableBytes uint64 }

// OpenMemory keeps /proc/meminfo open.
func (fs FS) OpenMemory() (*Gauge[Memory], error) {
	return openGauge(fs.path("proc/meminfo"), parseMeminfo)
}

func parseMeminfo(text []byte) (Memory, bool) {
	total, hasTotal := kernelfile.Keyed(text, "MemTotal:")
	available, hasAvailable := kernelfile.Keyed(text, "MemAvailable:")
	return Memory{TotalBytes: total << 10, AvailableBytes: min(available<<10, total<<10)}, hasTotal && hasAvailable
}

// OpenLoad keeps /proc/loadavg open, for the load over one minute.
func (fs FS) OpenLoad() (*Gauge[float64], error) {
	return openGauge(fs.path("proc/loadavg"), parseFirstNumber)
}

func parseFirstNumber(text []byte) (float64, bool) {
	word, _ := kernelfile.Field(text)
	load, err := strconv.ParseFloat(string(word), 64)
	return load, err == nil && load >= 0 && load < 1e9
}
