package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

const (
	// A warm page is held to a share of usage's time, where there are enough jobs for them to set its own.
	minUsageTimesPage = 20
	enoughJobs        = 100_000
	// pageGap is longer than the server reuses a scan for, so that each page pays for one.
	pageGap = 2 * time.Second
)

// measurePages times warm pages of jobsum serve, by turns with usage, which reads every job each time.
func measurePages(bin, dir string, jobs int) error {
	if err := writeJobsOnce(dir, jobs); err != nil {
		return err
	}
	jobsum := filepath.Join(bin, "jobsum")
	serve := exec.Command(jobsum, "serve", dir, "--rates", "nci-gadi")
	out, err := serve.StdoutPipe()
	if err = errors.Join(err, serve.Start()); err != nil {
		return err
	}
	defer func() { _ = serve.Process.Signal(syscall.SIGTERM); _ = serve.Wait() }()
	printed, _ := bufio.NewReader(out).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(printed))
	if err != nil {
		return err
	}
	server := &process.Process{Pid: int32(serve.Process.Pid)}

	usage := &command{name: "jobsum usage --rates nci-gadi", argv: []string{jobsum, "usage", dir, "--rates", "nci-gadi", "--json"}}
	pages := []*command{{name: "/?sort=waste&project=p1,p2&since=2026-03-03"}, {name: "/?sort=waste&search=run&by=name"}, {name: "/?"}, {name: "/api/jobs?sort=work&name=run1*"}}
	for range rounds + 1 {
		if err := usage.run(); err != nil {
			return err
		}
		for _, page := range pages {
			time.Sleep(pageGap)
			if err := page.fetch(server, "http://"+address.Host+page.name+"&"+address.RawQuery); err != nil {
				return err
			}
		}
	}
	memory, err := server.MemoryInfo()
	if err = errors.Join(err, checkAllPriced(usage.output, jobs)); err != nil {
		return err
	}
	fmt.Printf("\nA server of %d jobs: %d MiB, and %.1f s of CPU for its first page; medians of %d runs\n%-44s %9s %9s %18s\n",
		jobs, memory.RSS>>20, pages[0].cpu[0].Seconds(), rounds, "", "wall", "CPU", "usage's is so many times")
	for _, c := range append(pages, usage) {
		fmt.Printf("%-44s %7.3f s %7.3f s %11.0f %6.0f\n", c.name, median(c.wall), median(c.cpu), median(usage.wall)/median(c.wall), median(usage.cpu)/median(c.cpu))
		if c != usage && jobs >= enoughJobs && minUsageTimesPage*median(c.wall) >= median(usage.wall) {
			err = fmt.Errorf("%s missed its target of under 1/%d of usage's time", c.name, minUsageTimesPage)
		}
	}
	return err
}

// fetch is run for a page. Its CPU time is the server's.
func (c *command) fetch(server *process.Process, address string) error {
	before, err := server.Times()
	if err != nil {
		return err
	}
	began := time.Now()
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if c.output, err = io.ReadAll(response.Body); err != nil || !strings.Contains(string(c.output), "user0") {
		return errors.Join(err, fmt.Errorf("%s has no job: %s", c.name, response.Status))
	}
	c.wall = append(c.wall, time.Since(began))
	after, err := server.Times()
	if err == nil {
		c.cpu = append(c.cpu, time.Duration((after.User+after.System-before.User-before.System)*float64(time.Second)))
	}
	return err
}
