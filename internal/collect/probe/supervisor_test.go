package probe

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// withScript supervises a script in the probe's place. It notes in the file
// "piled" if it finds its predecessor alive.
func withScript(t *testing.T, script string, p timing) (*bed, string) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{Program: "#!/bin/sh\ncd " + dir +
		"\n[ -s pid ] && kill -0 $(cat pid) 2>/dev/null && echo $$ >>piled\necho $$ >pid\n" + script})
	b := newBed()
	b.config.Env = scheduler.Env{"PATH=" + dir + ":/usr/bin:/bin"}
	b.supervise(&wire.Request{Source: schema.SourceScrape}, p)
	t.Cleanup(b.cancel)
	return b, dir
}

func brisk() timing {
	return timing{every: 20 * time.Millisecond, timeout: time.Minute, firstTimeout: time.Minute, backOff: 20 * time.Millisecond, maxBackOff: time.Hour}
}

func TestAProbeThatDiesIsRestartedWithBackOff(t *testing.T) {
	b, _ := withScript(t, "echo 'no such symbol' >&2; exit 127", brisk())
	last := <-b.Arrivals()
	for least := 20 * time.Millisecond; least <= 160*time.Millisecond; least *= 2 {
		a := <-b.Arrivals()
		same(t, "reason", a.reply.Reason, "jobmon-probe died (exit status 127): no such symbol")
		if gap := a.at.Sub(last.at); gap < least {
			t.Errorf("it was restarted after %v, want at least %v", gap, least)
		}
		last = a
	}
}

func TestAProbeThatHangsIsKilledBeforeTheNextStarts(t *testing.T) {
	p := brisk()
	p.timeout = 50 * time.Millisecond
	b, dir := withScript(t, `read -r _; echo '{"status":"ok"}'; exec sleep 600`, p)
	for range 3 {
		same(t, "the first reading", (<-b.Arrivals()).reply.Status, schema.StatusOK)
		same(t, "the second", (<-b.Arrivals()).reply.Reason, "jobmon-probe did not answer in 50ms")
	}
	same(t, "probes that found another", rig.Text(dir, "piled"), "")
}

func TestNoProbeFollowsOneThatCannotBeKilled(t *testing.T) {
	ending := make(chan struct{})
	c, err := launcher{}.start(context.Background(), "/bin/true")
	rig.Must(t, err)
	c.reaping.Do(func() {}) // as if it were stuck in the driver
	defer func() { _ = c.cmd.Wait() }()
	time.AfterFunc(3*reapWait, func() { close(ending) })
	p := &supervisor{ending: ending}
	same(t, "gone, and the job over", []bool{p.stop(c), p.isEnding()}, []bool{false, true})
}

func TestTheEndDoesNotWaitOutAHungProbe(t *testing.T) {
	p := brisk()
	p.firstTimeout = time.Hour
	b, dir := withScript(t, "exec sleep 3600", p)
	rig.Eventually(t, "the probe", func() bool { return rig.Text(dir, "pid") != "" })
	b.finish(time.Now(), 50*time.Millisecond)
	same(t, "reason", b.sources[schema.SourceScrape].logged.Reason, "there was no last reading in 50ms")
	rig.Eventually(t, "the probe to go", func() bool {
		_, err := os.Stat("/proc/" + strings.TrimSpace(rig.Text(dir, "pid")))
		return err != nil
	})
	if lastReadingWait+reapWait >= 2*time.Second {
		t.Error("a probe may delay the job's end by 2 s at most")
	}
}

func TestAnswersThatAreNotReplies(t *testing.T) {
	for script, want := range map[string]string{
		"echo hello; sleep 1":                           "is not valid",
		`echo '{"status":"fine"}'; sleep 1`:             "is not valid",
		"exec head -c 3000000 /dev/zero":                "too long",
		`printf '{"status":"ok","gpus":[{'; kill -9 $$`: "died (signal: killed)",
	} {
		b, _ := withScript(t, script, brisk())
		if reply := (<-b.Arrivals()).reply; reply.Status != schema.StatusFailed || !strings.Contains(reply.Reason, want) {
			t.Errorf("%s: %+v", script, reply)
		}
		b.cancel()
	}
}

func TestOnlyTheFirstEmptyScrapeIsLogged(t *testing.T) {
	b := newBed()
	for i, status := range []string{schema.StatusUnavailable, schema.StatusOK, schema.StatusOK} {
		b.Take(Arrival{source: schema.SourceScrape, at: at(float64(i)), reply: wire.Reply{Status: status}})
	}
	same(t, "after two changes of state", b.records[2:], []any{&schema.Scrape{Event: schema.EventApp, T: 1_700_000_001, Series: []schema.ScrapedSeries{}}})
}

func TestReadingsComeJustBeforeTicks(t *testing.T) {
	for _, c := range []struct{ now, every, took, want float64 }{
		{0, 5, 0.001, 4.9},
		{0, 5, 0.5, 4},
		{4.901, 5, 0.001, 4.999},
		{4.5, 5, 0.001, 5.4},
		{0, 5, 9, 2.5},
	} {
		seconds := func(x float64) time.Duration { return time.Duration(x * float64(time.Second)) }
		got := untilReading(at(c.now), seconds(c.every), seconds(c.took))
		same(t, "wait", got.Round(time.Millisecond), seconds(c.want).Round(time.Millisecond))
	}
}
