package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/collect/nvml"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

// serve answers the requests on standard input until that ends. If a reading
// never returns, the logger kills the probe, and so does the logger's death.
func serve() error {
	// A crash must leave no core file, and the process holds a URL's password.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // it fails only for a bad argument
	// A scheduler signals every process of a job, and the logger goes on sampling after that.
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2)
	debug.SetGCPercent(25) // the heap is tiny, and by default would grow to 4 MiB before it was collected
	output, err := claimOutput()
	if err != nil {
		return err
	}
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(output)
	var read func(wire.Request) wire.Reply
	for requests.More() {
		var request wire.Request
		if err := requests.Decode(&request); err != nil {
			return fmt.Errorf("%s is for jobmon's own use: %w", wire.ServeFlag, err)
		}
		if read == nil {
			read = readerFor(request)
		}
		if err := replies.Encode(read(request)); err != nil {
			return err
		}
	}
	return nil
}

// claimOutput returns a private copy of standard output, so that what a library prints cannot corrupt the replies.
func claimOutput() (*os.File, error) {
	fd, err := unix.FcntlInt(uintptr(syscall.Stdout), unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "replies"), unix.Dup3(syscall.Stderr, syscall.Stdout, 0)
}

func readerFor(request wire.Request) func(wire.Request) wire.Reply {
	if request.Version == wire.Version {
		switch request.Source {
		case schema.SourceGPU:
			return new(nvml.Reader).Read
		case schema.SourceScrape:
			return scraper(request)
		case schema.SourceDCGM:
			return readDCGM
		}
	}
	return refuse(wire.Reply{Reason: "jobmon-probe " + version.Number + " is from a different release than jobmon", ProbeUnusable: true})
}

// refuse returns a reader that always answers that the source is unavailable.
func refuse(reply wire.Reply) func(wire.Request) wire.Reply {
	reply.Status, reply.Final = schema.StatusUnavailable, true
	return func(wire.Request) wire.Reply { return reply }
}
