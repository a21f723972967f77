package main

import (
	"cmp"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/job/work"
	"github.com/jobmon/jobmon/internal/view/dashboard"
	"github.com/jobmon/jobmon/internal/view/text"
)

const (
	// A pipe gets a page this often, and at each change of state.
	pipeEvery   = 30 * time.Second
	resizeEvery = 100 * time.Millisecond
)

func watch(cmd *cobra.Command, source *source, found locate.Job, node string) error {
	bar := startReading(cmd, 1)
	defer bar.Stop()
	job, out := dashboard.New(source.settings, bar.Work().Task(work.JobSize).Job(found), node), cmd.OutOrStdout()
	read := func() error {
		defer bar.Stop() // only the first reading is long
		return job.Read(time.Now())
	}
	if text.ScreenOf(out, os.Getenv).Height == 0 {
		err := watchInPipe(out, job, read)
		printNotes(cmd, job.Notes())
		return cli.Failed(err)
	}

	signals := make(chan os.Signal, 1)
	for _, s := range append(suspending(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT) {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	// Reading runs apart, so that Ctrl-C works on a dead mount too.
	live, done := text.NewLive(out), make(chan error, 1)
	go func() { done <- watchAtTerminal(out, live, job, read) }()
	for {
		select {
		case err := <-done:
			err = cmp.Or(err, live.Close())
			printNotes(cmd, job.Notes())
			return cli.Failed(err)
		case got := <-signals:
			if slices.Contains(suspending(), got) {
				suspend(live)
				continue
			}
			_ = live.Close() // the terminal may be gone
			return cli.Exit(128 + int(got.(syscall.Signal)))
		}
	}
}

func watchAtTerminal(out io.Writer, live *text.Live, job *dashboard.Job, read func() error) error {
	for {
		if err := read(); err != nil {
			return err
		}
		var drawn text.Screen
		for next := time.Now().Add(job.Rest()); time.Now().Before(next); time.Sleep(resizeEvery) {
			if screen := text.ScreenOf(out, os.Getenv); screen != drawn {
				if err := live.Show(job.Draw(screen)); err != nil || job.Over() {
					return err
				}
				drawn = screen
			}
		}
	}
}

func watchInPipe(out io.Writer, job *dashboard.Job, read func() error) error {
	var printed time.Time
	var state timeline.State
	for separator := ""; ; time.Sleep(job.Rest()) {
		if err := read(); err != nil {
			return err
		}
		if job.Over() || job.State() != state || time.Since(printed) >= pipeEvery {
			if _, err := io.WriteString(out, separator+job.Draw(text.ScreenOf(out, os.Getenv)).String()); err != nil || job.Over() {
				return err
			}
			separator, printed, state = "\n", time.Now(), job.State()
		}
	}
}
