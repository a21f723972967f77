package series_test

import (
	"bytes"
	"io/fs"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/jobmon/jobmon/series"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestTheBucketsAddUpToTheMergedSummary(t *testing.T) {
	job := synth.Job{Nodes: 3, GPUs: 2, Duration: 5 * time.Minute, Marks: synth.Phases(5 * time.Minute),
		Killed: map[int]time.Duration{1: 101 * time.Second}, Late: map[int]time.Duration{2: 17 * time.Second}}
	dir := t.TempDir()
	job.Make(t, dir)
	merged, _ := summary.FromLogs(os.DirFS(dir), job.Manifest())
	for _, length := range []time.Duration{700 * time.Millisecond, time.Minute} {
		seconds := 0.0
		for bucket := range series.Read(t.Context(), os.DirFS(dir), job.Manifest(), series.Options{Bucket: length}) {
			seconds += *bucket.CPUCoreSeconds
		}
		if math.Abs(seconds/merged.CPUCoreSeconds-1) > 1e-6 {
			t.Errorf("buckets of %v hold %v core-seconds, and the summary %v", length, seconds, merged.CPUCoreSeconds)
		}
	}
}

func TestCompressedLogsGiveTheSameBuckets(t *testing.T) {
	logs := map[string]string{"a": steady(100, 400, 100, 1) + end(400), "b": steady(150, 300, 7, 1)}
	fsys := files(logs)
	var gz bytes.Buffer
	zipper := gzip.NewWriter(&gz)
	_, _ = zipper.Write(fsys["psutil_7_a.log"].Data) // Close tells
	rig.Must(t, zipper.Close())
	encoder, err := zstd.NewWriter(nil)
	rig.Must(t, err)
	fsys["psutil_7_a.log"].Data, fsys["psutil_7_b.log"].Data = gz.Bytes(), encoder.EncodeAll(fsys["psutil_7_b.log"].Data, nil)
	fsys["psutil_7_a.log.gz"], fsys["psutil_7_b.log.zst"] = fsys["psutil_7_a.log"], fsys["psutil_7_b.log"]
	delete(fsys, "psutil_7_a.log")
	delete(fsys, "psutil_7_b.log")

	options := series.Options{Bucket: time.Second, After: time.Unix(120, 0)}
	got := slices.Collect(series.Follow(t.Context(), fsys, manifestOf("a", "b"), options))
	if diff := cmp.Diff(read(t, manifestOf("a", "b"), logs, options), got); diff != "" || len(got) != 280 {
		t.Errorf("%d buckets (-plain +compressed):\n%s", len(got), diff)
	}
}

// watched counts what is read of a file system whose files have ReadAt and Seek.
type watched struct {
	fs.StatFS
	bytes, open, mostOpen atomic.Int64
}

type seekable interface {
	fs.File
	ReadAt([]byte, int64) (int, error)
	Seek(int64, int) (int64, error)
}

type watchedFile struct {
	seekable
	in *watched
}

func (w *watched) Open(name string) (fs.File, error) {
	file, err := w.StatFS.Open(name)
	if err != nil {
		return nil, err
	}
	if open := w.open.Add(1); open > w.mostOpen.Load() {
		w.mostOpen.Store(open)
	}
	return watchedFile{file.(seekable), w}, nil
}

func (f watchedFile) Close() error { f.in.open.Add(-1); return f.seekable.Close() }

func (f watchedFile) Read(p []byte) (int, error) { return f.count(f.seekable.Read(p)) }

func (f watchedFile) ReadAt(p []byte, at int64) (int, error) {
	return f.count(f.seekable.ReadAt(p, at))
}

func (f watchedFile) count(n int, err error) (int, error) { f.in.bytes.Add(int64(n)); return n, err }

func TestACompressedLogIsUnpackedOnceHoweverManyRoundsItTakes(t *testing.T) {
	plain := []byte(withCPUTotals(string(long(100, 6000, 1))))
	options := series.Options{Bucket: 100 * time.Millisecond}
	want := read(t, manifestOf("a"), map[string]string{"a": string(plain)}, options)
	var gz bytes.Buffer
	zipper := gzip.NewWriter(&gz)
	_, _ = zipper.Write(plain) // Close tells
	rig.Must(t, zipper.Close())
	encoder, err := zstd.NewWriter(nil)
	rig.Must(t, err)
	for suffix, packed := range map[string][]byte{".gz": gz.Bytes(), ".zst": encoder.EncodeAll(plain, nil)} {
		fsys := &watched{StatFS: fstest.MapFS{"psutil_7_a.log" + suffix: {Data: packed}}}
		if got := slices.Collect(series.Read(t.Context(), fsys, manifestOf("a"), options)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives other buckets than the plain log", suffix)
		}
		rig.Between(t, suffix+" bytes read", int(fsys.bytes.Load()), len(packed), len(packed)+100)
		rig.Between(t, suffix+" files left open", int(fsys.open.Load()), 0, 0)
	}
}

// long is a log of many seconds, with a counter that rises by 3 in each.
func long(from, to float64, attempt int) []byte {
	text := []byte(start(from, attempt))
	for t := from; t < to; t++ {
		text = append(text, sample(from, t, t+1, math.Mod(t, 100), `"ib_sent_bytes_total":`+strconv.Itoa(3*int(t+1-from)))...)
	}
	return text
}

func TestAfterSkipsOverALongLogAndLosesNothing(t *testing.T) {
	log := slices.Concat(long(100, 30_000, 1), long(30_010, 60_000, 2))
	fsys, m := &watched{StatFS: files(map[string]string{"a": string(log)})}, manifestOf("a")
	m.Attempt = 2
	whole := slices.Collect(series.Read(t.Context(), fsys, m, series.Options{}))
	for _, after := range []float64{29_950, 30_003, 59_900} {
		fsys.bytes.Store(0)
		options := series.Options{After: time.Unix(int64(after), 0), Before: time.Unix(int64(after)+100, 0)}
		want := slices.DeleteFunc(slices.Clone(whole), func(b series.Bucket) bool { return b.T <= after || b.T > after+100 })
		if diff := cmp.Diff(want, slices.Collect(series.Read(t.Context(), fsys, m, options))); diff != "" || len(want) < 10 {
			t.Errorf("after %v (-want +got):\n%s", after, diff)
		}
		rig.Between(t, "bytes read", int(fsys.bytes.Load()), 1, len(log)/5)
	}
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	// A window of 1,000 buckets keeps the log itself small.
	peak := func(buckets int) (most uint64) {
		log := start(1000, 1)
		for t := 1000.0; t < float64(1000+buckets); t += 1000 {
			log += sample(1000, t, t+1000, 100)
		}
		count := 0
		for range series.Read(t.Context(), files(map[string]string{"a": log}), manifestOf("a"), series.Options{Bucket: time.Second}) {
			if count++; count%10_000 == 0 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				most = max(most, stats.HeapAlloc)
			}
		}
		rig.Between(t, "buckets", count, buckets, buckets)
		return most
	}
	rig.Between(t, "the heap for a log four times as long", peak(400_000), 1, peak(100_000)*5/4)
}

func TestTenThousandNodesNeedFewDescriptors(t *testing.T) {
	logs, hosts := map[string]string{}, []string{}
	for i := range 10_000 {
		hosts = append(hosts, strconv.Itoa(i))
		logs[hosts[i]] = start(100, 1) + sample(100, 100, 110, 100.01) + end(110)
	}
	fsys := &watched{StatFS: files(logs)}
	buckets := slices.Collect(series.Read(t.Context(), fsys, manifestOf(hosts...), series.Options{}))
	wantTable(t, buckets, states+" cpu_pct_sum", "105 10000 10000 0 10000 0 0 1000100", "110 10000 10000 0 0 0 10000 1000100")
	rig.Between(t, "files open at once", int(fsys.mostOpen.Load()), 1, 16)
	rig.Between(t, "files left open", int(fsys.open.Load()), 0, 0)
}
