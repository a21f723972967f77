package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/base/cli"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/manifest"
)

func reportCommand(source *source) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [JOB]",
		Short: "Write a job as one HTML page",
		Long: "Write a job as one HTML page, and print its path. The page needs no network, so it\n" +
			"can be mailed or attached to a ticket. It can be read without JavaScript, which adds\n" +
			"zoom and a crosshair. The job may be running.\n\n" + aboutJOB,
		Example: `  jobsum report 1234                       writes job-1234.html
  jobsum report 1234 --node n017 -o a.html also draws n017 in full
  ssh login jobsum report 1234 -o - > job.html`,
		Args: cobra.MaximumNArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE`, into a directory, or with - to standard output (default job-ID.html)")
	nodes := cmd.Flags().StringSlice("node", nil, "draw `NODE` in full, however big the job; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return cli.Failed(writeReport(cmd, source, args, *nodes, *output))
	}
	return cmd
}

func writeReport(cmd *cobra.Command, source *source, args, nodes []string, output string) error {
	found, err := source.findOne(cmd, args)
	if err != nil {
		return err
	}
	// Before the logs are read, which can take minutes.
	path, err := reportPath(output, found.Manifest.JobID)
	if err != nil {
		return err
	}
	source.settings.Advise = sizing.AdviseAmongOthers
	p := report.New(source.settings, report.Options{})
	job, err := read(cmd, found, p.Update)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if !p.Has(node) {
			return fmt.Errorf("job %s has no log of a node %q; jobsum show --json lists its nodes", job.Merged.JobID, node)
		}
	}
	isFile, err := savePage(cmd, path, func(w io.Writer) error { return p.Write(w, report.View{Nodes: nodes}) })
	if err != nil || !isFile {
		return err
	}
	return printPath(cmd, path)
}

// savePage writes a page where -o says.
func savePage(cmd *cobra.Command, path string, write func(io.Writer) error) (isFile bool, err error) {
	if path == "-" {
		return false, write(cmd.OutOrStdout())
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return false, err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return false, os.WriteFile(path, text.Bytes(), 0o666) // a pipe or a device, which a rename would replace
	}
	if err := atomicfile.Write(behindLinks(path), text.Bytes()); err != nil {
		return false, fmt.Errorf("%w; choose another place with -o", err)
	}
	return true, nil
}

// reportPath refuses a name like those of a job's files: "report -o LOG" is an easy slip.
func reportPath(output, jobID string) (string, error) {
	if info, err := os.Stat(output); output == "" || output != "-" && err == nil && info.IsDir() {
		return filepath.Join(output, "job-"+manifest.Safe(jobID)+".html"), nil
	}
	name := filepath.Base(behindLinks(output))
	if _, err := os.Stat(output); err == nil && strings.HasPrefix(name, "psutil_") && !strings.HasSuffix(name, ".html") {
		return "", fmt.Errorf("%s is one of a job's files, and the page would replace it; give -o another name", output)
	}
	if _, err := os.Stat(filepath.Dir(output)); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", output, err)
	}
	return output, nil
}

func behindLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
