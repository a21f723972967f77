package live

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jobmon/jobmon/schema"
)

const now = 10_000

func line(event string, t int, more string) string {
	return fmt.Sprintf(`{"event":%q,"t":%d%s}`+"\n", event, t, more)
}

// samples are a kilobyte each, one for each second, with the time as their CPU use.
func samples(from, to int) string {
	var text strings.Builder
	for t := from; t <= to; t++ {
		text.WriteString(line("job_log", t, fmt.Sprintf(`,"dt_sec":1,"cpu_pct_sum":%d,"job_name":"%s"`, t, strings.Repeat("x", 1000))))
	}
	return text.String()
}

func readOne(fsys fs.FS, attempt int) Node {
	m := schema.Manifest{Files: []schema.NodeFiles{{Log: "a.log"}}, Created: time.Unix(now-10, 0).Format(schema.TimeLayout)}
	m.JobID, m.Attempt = "7", attempt
	return Read(fsys, m, time.Unix(now, 0)).Nodes[0]
}

func logOf(text string) fstest.MapFS { return fstest.MapFS{"a.log": {Data: []byte(text)}} }

func TestStates(t *testing.T) {
	start := line("job_start", now-500, "")
	for name, c := range map[string]struct {
		log     string
		attempt int
		want    string
	}{
		"empty":               {"", 1, "starting 0 -"},
		"no sample yet":       {line("job_start", now-1, ""), 1, "running 9999 -"},
		"running":             {start + samples(now-499, now-60), 1, "running 9940 9940"},
		"silent":              {start + samples(now-499, now-61), 1, "silent 9939 -"},
		"slow, and not fresh": {start + line("job_log", now-100, `,"interval_sec":120`), 1, "running 9900 -"},
		"finished":            {start + samples(now-2, now-1) + line("job_end", now-1, ""), 1, "finished 9999 -"},
		"a second segment":    {start + samples(now-4, now-3) + line("job_end", now-3, "") + line("job_start", now-1, ""), 1, "running 9999 -"},
		"half a line":         {start + strings.TrimSuffix(samples(now-3, now-1), "}\n"), 1, "running 9998 9998"},
		"no last newline":     {start + strings.TrimSpace(samples(now-3, now-1)), 1, "running 9999 9999"},
		"another job's lines": {start + samples(now-4, now-2) + line("job_log", now-1, `,"job_id":"8"`) + line("job_end", now, `,"job_id":"8"`), 1, "running 9998 9998"},
		"repeated lines":      {start + samples(now-4, now-2) + start + samples(now-4, now-3), 1, "running 9998 9998"},
		"a damaged line":      {start + samples(now-3, now-2) + `{"event":"job_log","t":"x"}` + "\n", 1, "running 9998 9998"},
		"a long line last":    {start + samples(now-3, now-2) + line("job_app", now, `,"x":"`+strings.Repeat("x", 300_000)+`"`), 1, "running 9998 9998"},
		"requeued, short":     {start + samples(now-22, now-20), 2, "starting 0 -"},
		"requeued, long":      {start + samples(now-499, now-20), 2, "starting 0 -"},
		"begun again":         {start + samples(now-499, now-20) + line("job_start", now-9, `,"attempt":2`) + samples(now-8, now), 2, "running 10000 10000"},
	} {
		n, cpu := readOne(logOf(c.log), c.attempt), "-"
		if n.Sample != nil {
			cpu = fmt.Sprint(n.Sample.CPUPctSum)
		}
		if got := fmt.Sprintf("%s %v %s", n.State, n.LastSeen, cpu); got != c.want || n.Err != nil {
			t.Errorf("%s: %s, want %s; %v", name, got, c.want, n.Err)
		}
	}
}

func TestSlowEventsAreFoundFarBackButNotPastAMinute(t *testing.T) {
	flood := strings.Repeat(samples(now-1, now-1), 400)
	n := readOne(logOf(samples(now-200, now-62)+line("job_disk", now-61, "")+line("job_gpu_xid", now-61, `,"uuid":"old","xid":13`)+
		line("job_gpu_health", now-50, "")+line("job_fabric", now-50, "")+line("job_gpu_xid", now-50, `,"uuid":"u","xid":79`)+flood), 1)
	if n.Disk != nil || n.Health == nil || n.Fabric == nil || fmt.Sprint(n.XIDs) != "map[u:79]" {
		t.Errorf("disk %v, health %v, fabric %v, XIDs %v", n.Disk, n.Health, n.Fabric, n.XIDs)
	}
}

type counted struct {
	fs.StatFS
	bytes *int
}

type countedFile struct {
	fs.File
	io.Seeker
	bytes *int
}

func (c counted) Open(name string) (fs.File, error) {
	file, err := c.StatFS.Open(name)
	if err != nil {
		return nil, err
	}
	return countedFile{file, file.(io.Seeker), c.bytes}, nil
}

func (f countedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	*f.bytes += n
	return n, err
}

func TestOnlyTheEndOfALogIsRead(t *testing.T) {
	var bytes int
	if n := readOne(counted{logOf(samples(1, now)), &bytes}, 1); n.State != Running || bytes > 400_000 {
		t.Errorf("%s after %d bytes of ten million", n.State, bytes)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(line("job_start", now-2, "") + line("job_log", now-1, `,"gpu_utilization":[1],"gpu_indices":[]`) + line("job_gpu_xid", now, ""))
	f.Fuzz(func(t *testing.T, log string) {
		n := readOne(logOf(log), 1)
		Job{Nodes: []Node{n}}.GPUBusyPct()
		if n.Sample != nil && (n.State != Running || now-n.Sample.T > 60) {
			t.Errorf("a %s node has a sample of t=%v", n.State, n.Sample.T)
		}
	})
}

func TestAJobIsNamedByItsLogsWhereItsManifestDoesNot(t *testing.T) {
	const keys = `,"user_id":"u","job_name":"n","queue":"q","project":"p"`
	m := schema.Manifest{Queue: "listed", Files: []schema.NodeFiles{{Log: "late.log"}, {Log: "a.log"}}}
	for _, event := range []string{"job_start", "job_log"} {
		got := Read(logOf(line(event, now, keys)), m, time.Unix(now, 0)).Manifest.Identity
		if want := (schema.Identity{UserID: "u", JobName: "n", Queue: "listed", Project: "p"}); got != want {
			t.Errorf("%s: %+v, want %+v", event, got, want)
		}
	}
}
