package series_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/series"
	"github.com/jobmon/jobmon/tests/rig"
)

// follower follows real files by synctest's clock, which begins at t0.
type follower struct {
	*testing.T
	dir string
	// begin is called when the clock first moves, so that the first poll does not race with what a test writes at t0.
	begin func()

	mutex   sync.Mutex
	buckets []series.Bucket
	told    []string
	ended   bool
}

const t0 = 946684800

func following(t *testing.T, m schema.Manifest, options series.Options, story func(f *follower)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		f := &follower{T: t, dir: dir}
		options.Trouble = func(err error) { f.locked(func() { f.told = append(f.told, err.Error()) }) }
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f.begin = sync.OnceFunc(func() {
			go func() {
				for bucket := range series.Follow(ctx, os.DirFS(dir), m, options) {
					bucket.T -= t0
					f.locked(func() { f.buckets = append(f.buckets, bucket) })
				}
				f.locked(func() { f.ended = true })
			}()
		})
		story(f)
	})
}

func (f *follower) locked(do func()) { f.mutex.Lock(); defer f.mutex.Unlock(); do() }

func (f *follower) at(second int64) {
	f.begin()
	time.Sleep(time.Until(time.Unix(t0+second, 0)))
	synctest.Wait()
}

func (f *follower) append(host, text string) {
	file, err := os.OpenFile(filepath.Join(f.dir, manifest.Entry("7", host).Log), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	rig.Must(f.T, err)
	_, err = file.WriteString(strings.ReplaceAll(text, `"job_id"`, `"hostname":"`+host+`","job_id"`))
	rig.Must(f.T, err)
	rig.Must(f.T, file.Close())
}

func (f *follower) publish(m schema.Manifest) {
	text, err := json.Marshal(m)
	rig.Must(f.T, err)
	rig.WriteFiles(f.T, f.dir, map[string]string{manifest.Name("7"): string(text)})
}

// want checks the buckets that have come since the last call, a second from now.
func (f *follower) want(ended bool, lines ...string) {
	f.Helper()
	f.begin()
	time.Sleep(time.Second)
	synctest.Wait()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	wantTable(f.T, f.buckets, states+" cpu_pct_sum", lines...)
	if f.ended != ended || slices.ContainsFunc(f.buckets, func(b series.Bucket) bool { return b.Partial }) {
		f.Errorf("ended = %v, want %v and no partial bucket", f.ended, ended)
	}
	f.buckets = nil
}

func TestFollowWaitsForASlowNodeAndForWholeLines(t *testing.T) {
	following(t, manifestOf("a", "b"), series.Options{}, func(f *follower) {
		f.at(11)
		f.append("a", steady(t0, t0+11, 100, 1))
		f.append("b", steady(t0, t0+7, 10, 1))
		f.want(false, "5 2 2 0 2 0 0 110")
		f.at(50)
		f.append("a", sample(t0, t0+11, t0+12, 100)+end(t0+12))
		f.append("b", strings.TrimSuffix(sample(t0, t0+7, t0+12, 10), "}\n"))
		f.want(false)
		f.append("b", "}\n"+end(t0+12))
		f.want(false, "10 2 2 0 2 0 0 110", "15 2 2 0 0 0 2 110")
		f.at(57)
		f.want(true)
	})
}

func TestFollowDoesNotWaitForASilentNode(t *testing.T) {
	following(t, manifestOf("a", "b"), series.Options{Bucket: 30 * time.Second}, func(f *follower) {
		f.at(30)
		f.append("a", steady(t0, t0+30, 100, 1))
		f.append("b", steady(t0, t0+30, 10, 1))
		f.want(false, "30 2 2 0 2 0 0 110")
		f.at(85)
		f.append("a", sample(t0, t0+30, t0+85, 100))
		f.want(false)
		f.at(91)
		f.want(false, "60 1 2 0 1 1 0 100")

		// It comes back. What it says of a bucket that has gone out is left out.
		f.append("b", sample(t0, t0+30, t0+92, 10))
		f.append("a", sample(t0, t0+85, t0+92, 100))
		f.want(false, "90 2 2 0 2 0 0 110")
		f.at(154) // the job is killed
		f.want(true, "120 2 2 0 2 0 0 110")
		if len(f.told) != 2 || !strings.Contains(f.told[0], "psutil_7_a.log: the log stops with no job_end") {
			f.Errorf("told %q", f.told)
		}
	})
}

func TestFollowPicksUpLateLogsAndAManifestThatGrows(t *testing.T) {
	following(t, manifestOf("a", "b"), series.Options{}, func(f *follower) {
		f.at(6)
		f.append("a", steady(t0, t0+6, 100, 1))
		f.want(false)
		f.append("b", steady(t0+1, t0+6, 10, 1))
		f.want(false, "5 2 2 0 2 0 0 110")
		f.publish(manifestOf("a", "b", "c", "never"))
		f.append("c", steady(t0+6, t0+7, 1, 1))
		f.at(11)
		f.append("a", sample(t0, t0+6, t0+11, 100))
		f.append("b", sample(t0+1, t0+6, t0+11, 10))
		f.append("c", sample(t0+6, t0+7, t0+11, 1))
		f.want(false)
		f.at(20)
		f.want(false, "10 3 4 1 3 0 0 111")
	})
}

func TestFollowFindsTheLogsOfAJobWithNoManifest(t *testing.T) {
	following(t, manifestOf("a"), series.Options{}, func(f *follower) {
		f.append("a", steady(t0, t0+1, 100, 1))
		f.at(6)
		f.append("b", steady(t0, t0+6, 10, 1))
		// Two changes within one tick of the kernel's clock would leave the same time on it.
		rig.Must(f.T, os.Chtimes(f.dir, time.Now(), time.Now()))
		f.want(false)
		f.append("a", sample(t0, t0+1, t0+6, 100))
		f.want(false, "5 2 2 0 2 0 0 110")
	})
}

func TestFollowSurvivesASecondSegmentAndARequeue(t *testing.T) {
	following(t, manifestOf("a"), series.Options{}, func(f *follower) {
		f.at(2)
		f.append("a", steady(t0, t0+2, 100, 1)+end(t0+2))
		f.at(6)
		f.append("a", steady(t0+3, t0+6, 200, 1))
		f.want(false, "5 1 1 0 1 0 0 150")

		f.at(40) // killed, and begun again on other nodes
		m := manifestOf("b", "c")
		m.Attempt, m.EarlierFiles, m.Created = 2, manifestOf("a").Files, time.Now().Format(schema.TimeLayout)
		f.publish(m)
		f.want(false, "10 1 2 1 1 0 0 200")
		f.at(45)
		f.append("b", steady(t0+40, t0+45, 10, 2)+end(t0+45))
		f.append("c", steady(t0+40, t0+45, 10, 2)+end(t0+45))
		f.at(51)
		f.want(true, "45 2 2 0 0 0 2 20")
	})
}

func TestFollowWaitsAnHourForAJobThatSaysItWasRequeued(t *testing.T) {
	requeued := func(at float64) string {
		return strings.Replace(end(at), "}", `,"exit_status":143,"exit_reason":"terminated: SIGTERM (requeued)"}`, 1)
	}
	following(t, manifestOf("a", "b"), series.Options{}, func(f *follower) {
		f.at(5)
		f.append("a", steady(t0, t0+5, 100, 1)+requeued(t0+5))
		f.append("b", steady(t0, t0+5, 100, 1)+requeued(t0+5))
		f.at(130)
		f.want(false, "5 2 2 0 0 0 2 200")
		m := manifestOf("a")
		m.Attempt, m.EarlierFiles = 2, manifestOf("b").Files
		f.publish(m)
		f.append("a", steady(t0+125, t0+130, 10, 2)+end(t0+130))
		f.at(138)
		f.want(true, "130 1 1 0 0 0 1 10")
	})
	following(t, manifestOf("a"), series.Options{}, func(f *follower) {
		f.append("a", steady(t0-3500, t0-3495, 100, 1)+requeued(t0-3495))
		f.at(100)
		f.want(false, "-3495 1 1 0 0 0 1 100")
		f.at(106)
		f.want(true)
	})
}

func TestFollowGivesUpOnAJobThatNeverStarts(t *testing.T) {
	following(t, manifestOf("a"), series.Options{}, func(f *follower) {
		f.at(58)
		f.want(false)
		f.at(61)
		f.want(true)
	})
}

func TestFollowEndsAtBefore(t *testing.T) {
	following(t, manifestOf("a"), series.Options{Before: time.Unix(t0+5, 0)}, func(f *follower) {
		f.at(7)
		f.append("a", steady(t0, t0+7, 100, 1))
		f.want(true, "5 1 1 0 1 0 0 100")
	})
}

func TestFollowOfAFinishedJobDoesNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := files(map[string]string{"a": steady(100, 107, 100, 1) + end(107), "killed": steady(100, 101, 1, 1)})
		buckets := slices.Collect(series.Follow(t.Context(), fsys, manifestOf("a", "killed", "missing"), series.Options{}))
		wantTable(t, buckets, states, "105 2 3 1 2 0 0", "110 1 3 1 0 1 1")
		if waited := time.Since(time.Unix(t0, 0)); waited != 0 {
			t.Errorf("waited %v", waited)
		}
	})
}
