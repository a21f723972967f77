// Workload uses known amounts of CPU, memory and I/O, for the demo and the tests.
//
//	workload spin SECONDS [THREADS]  use SECONDS of CPU time on each thread
//	workload hold MIB SECONDS        touch MIB of memory and keep it
//	workload write FILE MIB          write MIB to storage, and drop it from the cache
//	workload read FILE               read FILE into the page cache
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const mib = 1 << 20

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "workload:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	number := func(i int) float64 {
		n, _ := strconv.ParseFloat(append(args, "", "")[i], 64) // what is missing is 0
		return n
	}
	seconds := func(i int) time.Duration { return time.Duration(number(i) * float64(time.Second)) }
	switch {
	case len(args) < 2:
	case args[0] == "spin":
		spin(seconds(1), max(int(number(2)), 1))
		return nil
	case args[0] == "hold":
		return hold(int(number(1))*mib, seconds(2))
	case args[0] == "write":
		return write(args[1], int(number(2)))
	case args[0] == "read":
		return read(args[1])
	}
	return errors.New("usage: workload spin SECONDS [THREADS] | hold MIB SECONDS | write FILE MIB | read FILE")
}

// spin goes by CPU time, so that it uses the same on a busy machine.
func spin(each time.Duration, threads int) {
	var spinners sync.WaitGroup
	for range threads {
		spinners.Go(func() {
			runtime.LockOSThread()
			for began := threadTime(); threadTime()-began < each; {
				for range 200_000 { // the empty loop is the work
				}
			}
		})
	}
	spinners.Wait()
}

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // every Linux has this clock
	return time.Duration(now.Nano())
}

func hold(size int, period time.Duration) error {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return err
	}
	for i := 0; i < size; i += os.Getpagesize() {
		memory[i] = 1
	}
	time.Sleep(period)
	return nil
}

func write(path string, mibs int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	block := make([]byte, mib)
	for i := 0; i < mibs && err == nil; i++ {
		_, err = file.Write(block)
	}
	return errors.Join(err, file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close())
}

func read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{file}, make([]byte, mib))
	return err
}
