package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jobmon/jobmon/internal/job/bucket"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/progress"
	"github.com/jobmon/jobmon/internal/view/text"
)

const aboutDIR = `Jobs are looked for in DIR and below it; with no DIR, in --dir. A job's merged
summary is used if it is up to date, and else its logs. A job that cannot be
read is named on standard error, and the rest still count. DIR may be
s3://BUCKET/PREFIX.`

// scan is one run of a command over many jobs.
type scan struct {
	history.Reader
	Bar      *progress.Bar
	cmd      *cobra.Command
	reported sync.Map
}

// startScan begins the progress bar, which the caller must stop.
func startScan(cmd *cobra.Command, source *source) *scan {
	bar := startBar(cmd)
	bar.Stage(readingJobs)
	return &scan{cmd: cmd, Bar: bar, Settings: source.settings, Now: time.Now(), Work: bar.Work()}
}

// startBar returns nil unless standard error is a terminal.
func startBar(cmd *cobra.Command) *progress.Bar {
	if screen := text.ScreenOf(cmd.ErrOrStderr(), os.Getenv); screen.Height > 0 {
		return progress.Start(cmd.ErrOrStderr(), screen.Width, progress.Delay)
	}
	return nil
}

// note reports each problem once, from any goroutine.
func (s *scan) note(err error) {
	s.Bar.Aside(func() { printNotes(s.cmd, s.unreported([]error{err})) })
}

func (s *scan) unreported(notes []error) []error {
	return slices.DeleteFunc(slices.Clone(notes), func(err error) bool {
		_, before := s.reported.LoadOrStore(err.Error(), true)
		return before
	})
}

// findAll is for a command that takes an array's id for its tasks.
func (s *scan) findAll(source *source, args []string) ([]locate.Job, error) {
	s.Bar.Stage(lookingForTheJob)
	named, err := locate.Lookup(cmp.Or(args...), source.dir, source.user, nil)
	return named.Jobs, err
}

// dirs returns where to look for jobs. {user} in --dir is the caller, unless
// the question is about others.
func (s *source) dirs(args []string, aboutOthers bool) ([]string, error) {
	template, user := append(args, s.dir)[0], s.user
	if aboutOthers {
		user = ""
	}
	dirs := locate.Dirs(template, user)
	if !slices.Equal(dirs, []string{template}) {
		if top := locate.Top(template, user); dirs == nil && bucket.Is(top) {
			if _, err := locate.Stat(top); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, logfile.FileError(top, err)
			}
		}
		return slices.DeleteFunc(dirs, func(dir string) bool { return !isDir(dir) }), nil
	}
	return dirs, checkDir(template)
}

// checkDir says why a directory cannot be listed.
func checkDir(path string) error {
	info, err := locate.Stat(path)
	if err == nil && !info.IsDir() {
		err = errors.New("not a directory; for one job, use jobsum show")
	} else if err == nil {
		var dir fs.File
		if dir, err = locate.At(path).Open("."); err == nil {
			return dir.Close()
		}
	}
	return logfile.FileError(path, err)
}

func isDir(path string) bool {
	info, err := locate.Stat(path)
	return err == nil && info.IsDir()
}

// filterFlags are the flags that choose jobs.
type filterFlags struct {
	history.Filter
	given bool
}

func addFilters(flags *pflag.FlagSet) *filterFlags {
	f := &filterFlags{}
	add := func(name, usage string) {
		flags.Func(name, usage, func(text string) error {
			f.given = true
			return f.Set(name, text, time.Now())
		})
	}
	add("user", "only the jobs of `USER,...`; * and ? are wild, as in --name, --project and --queue")
	add("project", "only jobs charged to `PROJECT,...`")
	add("queue", "only jobs in `QUEUE,...`")
	add("name", "only jobs called `NAME`; repeat it for several")
	add("outcome", "only jobs with `OUTCOME,...`: "+strings.Join(outcome.All(), ", "))
	add("state", "only jobs in `STATE,...`, which goes by the exit status alone: "+strings.Join(history.States(), ", "))
	add("since", "only jobs that ended at or after `TIME`: 2026-03-01, 2026-03-01T09:00, or an age such as 7d")
	add("until", "only jobs that ended before `TIME`")
	add("array", "only the tasks of the array `ID`")
	add("search", "only jobs with each word of `TEXT` in their id, name, user, project or queue")
	return f
}

// none says that no job was found.
func (f *filterFlags) none(source *source, args []string) error {
	where := append(args, source.dir)[0]
	if f.given {
		return fmt.Errorf("no job in %s passes the filters", where)
	}
	return fmt.Errorf("no job is in or below %s", where)
}

// tableScreen keeps every column for a program or a file, unless $COLUMNS is set.
func tableScreen(cmd *cobra.Command) text.Screen {
	return text.ScreenOf(cmd.OutOrStdout(), func(name string) string {
		if value := os.Getenv(name); value != "" || name != "COLUMNS" {
			return value
		}
		return "1000"
	})
}
