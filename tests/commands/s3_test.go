package commands

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

const testKey, testSecret = "TESTKEYID", "test-secret-key"

// store is rclone's S3 server on the bench's directory "store", in which a directory is a bucket.
// jobsum reaches it through a proxy, which counts and can misbehave.
type store struct {
	*bench
	bytes atomic.Int64
	// meddle, if it is set, may answer in the server's place.
	meddle atomic.Pointer[func(http.ResponseWriter, *http.Request) (answered bool)]
}

func newStore(t *testing.T) *store {
	s := &store{bench: newBench(t)}
	rclone, err := exec.LookPath("rclone")
	if err != nil {
		rig.Unavailable(t, "rclone is not on PATH")
	}
	s.env = append(s.env, "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID="+testKey, "AWS_SECRET_ACCESS_KEY="+testSecret)
	rig.Must(t, os.MkdirAll(s.dir+"/store/jobs", 0o777))
	s.start("exec " + rclone + " serve s3 store --addr 127.0.0.1:0 --dir-cache-time 0 --auth-key " + testKey + "," + testSecret + " 2>said")
	s.awaitFile("said", "http://127.0.0.1:")
	server, err := url.Parse(regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(s.text("said")))
	rig.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(server)
	proxy.ModifyResponse = func(reply *http.Response) error {
		if reply.Request.Method == http.MethodGet {
			s.bytes.Add(max(reply.ContentLength, 0))
		}
		return nil
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isRanged := r.Header.Get("Range") != "" || r.URL.Query().Has("list-type"); r.Method != http.MethodHead && (r.Method != http.MethodGet || !isRanged) {
			t.Errorf("jobsum sent %s %s", r.Method, r.URL)
		}
		if meddle := s.meddle.Load(); meddle == nil || !(*meddle)(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	s.env = append(s.env, "AWS_ENDPOINT_URL="+front.URL)
	return s
}

// same runs a command with DIR as the store's own directory, and then as the bucket.
func (s *store) same(command string) {
	s.Helper()
	local := s.run(strings.ReplaceAll(command, "DIR", "store/jobs")).wantStatus(0)
	remote := s.run(strings.ReplaceAll(command, "DIR", "s3://jobs")).wantStatus(0)
	if diff := cmp.Diff(strings.ReplaceAll(local.stdout+local.stderr, "store/jobs", "s3://jobs"), remote.stdout+remote.stderr); diff != "" || local.stdout == "" {
		s.Errorf("%s (-local +s3):\n%.2000s", command, diff)
	}
}

func TestS3IsReadAsADirectoryIs(t *testing.T) {
	s := newStore(t)
	top := s.dir + "/store/jobs/"
	synth.Job{JobID: "1", Nodes: 2, GPUs: 1, Summaries: true}.Make(t, top+"ada")
	synth.Job{JobID: "2", Nodes: 2, Summaries: true, Start: synth.DefaultStart().Add(time.Hour)}.Make(t, top+"ada")
	synth.Job{JobID: "3.pbs", Killed: map[int]time.Duration{0: 30 * time.Second}}.Make(t, top+"b é+%")
	for i := range 2 {
		synth.Job{JobID: strconv.Itoa(10 + i), ArrayJobID: "10", ArrayIndex: &i, Summaries: true}.Make(t, top+"ada/array")
	}
	s.run("jobsum pack store/jobs/ada/psutil_2.manifest.json && gzip store/jobs/ada/psutil_1_n002.log && rm store/jobs/b*/*.manifest.json").wantStatus(0)
	for _, command := range []string{
		"jobsum ls DIR --json", "jobsum usage --dir 'DIR/{user}' --rates nci-gadi", "jobsum show DIR/ada/", "jobsum show --json DIR/ada/psutil_1_n001.log",
		"jobsum --dir DIR 3", "jobsum --dir DIR 10", "jobsum --dir DIR/ada/array 10_1", "jobsum show DIR/ada/psutil_2_n001.log", "jobsum compare --dir DIR/ada 1 2",
		"jobsum tail DIR/ada/psutil_2.zip --after 1772445650", "jobsum report --dir DIR/ada 1 -o -", "jobsum export DIR/ada", "jobsum advise DIR --name train",
	} {
		s.same(command)
	}

	_, address := s.serve("s3://jobs")
	for path, text := range map[string]string{"/api/jobs": `"total":5`, "/api/jobs/2/summary": `"samples_total":120`, "/jobs/3.pbs": "Job 3.pbs"} {
		if _, body := fetch(t, address.JoinPath(path).String()); !strings.Contains(body, text) {
			t.Errorf("%s lacks %s:\n%.500s", path, text, body)
		}
	}
}

func TestS3ListingsArePagedAndErrorsRetried(t *testing.T) {
	s := newStore(t)
	synth.Job{Summaries: true}.Make(t, s.dir+"/store/jobs")
	files := map[string]string{}
	for i := range 1100 { // a page has 1,000, and these come first
		files[fmt.Sprint("store/jobs/other", i)] = ""
	}
	s.write(files)
	var pages, gets atomic.Int32
	s.meddle.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("continuation-token") && pages.Add(1) == 1 {
			http.Error(w, "", http.StatusServiceUnavailable)
			return true
		}
		if strings.HasSuffix(r.URL.Path, ".summary.json") && gets.Add(1) == 1 {
			w.Header().Set("Content-Length", "5000")
			_, _ = io.WriteString(w, "{")
			return true
		}
		return false
	}))
	s.same("jobsum ls DIR")
	want(t, "requests for the second page, and for the summary", fmt.Sprint(pages.Load(), gets.Load()), "2 2")
}

func TestS3ArchivesAndGrowingLogsAreReadByRange(t *testing.T) {
	s := newStore(t)
	const longSec = 3600
	job := synth.Job{CPUs: 48, WholeNode: true, Running: true, Walltime: 2 * time.Hour, Duration: longSec * time.Second}
	job.Start = time.Now().Truncate(time.Second).Add(-job.Duration)
	job.Make(t, s.dir+"/store/jobs/loose")
	fetchesLittleOf := func(file string, work func()) {
		t.Helper()
		info, err := os.Stat(s.dir + "/store/jobs/" + file)
		rig.Must(t, err)
		s.bytes.Store(0)
		work()
		rig.Between(t, "bytes fetched of "+file, int(s.bytes.Load()), 1, int(info.Size()/2))
	}
	fetchesLittleOf("loose/psutil_1001_n001.log", func() {
		follower := s.start(fmt.Sprintf("jobsum tail s3://jobs/loose --follow --bucket 1s --after %d >seen", job.Start.Unix()+longSec-5))
		s.awaitFile("seen", "cpu_pct_sum")
		job.Running, job.Duration = false, job.Duration+2*time.Second
		job.Make(t, s.dir+"/store/jobs/loose")
		follower.wait().wantStatus(0)
		want(t, "buckets", strings.Count(s.text("seen"), "\n"), 7)
	})

	s.run("jobsum pack store/jobs/loose/psutil_1001.manifest.json").wantStatus(0)
	fetchesLittleOf("loose/psutil_1001.zip", func() { // it reads the manifest, and then finds that it cannot write
		s.run("jobsum report s3://jobs/loose/psutil_1001.zip -o nowhere/a.html").wantStatus(1).wantMessages("cannot write")
	})
	s.same("jobsum show --json DIR/loose")
}

func TestS3SaysWhatIsWrongAndNoSecret(t *testing.T) {
	s := newStore(t)
	synth.Job{}.Make(t, s.dir+"/store/jobs")
	s.write(map[string]string{".aws/credentials": "[site]\naws_access_key_id = " + testKey + "\naws_secret_access_key = " + testSecret + "\n"})
	const noKeys = "unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; "
	want(t, "by a profile", rig.Decode[schema.Merged](t, s.run(noKeys+"AWS_PROFILE=site jobsum show --json s3://jobs").wantStatus(0).stdout).JobID, "1001")
	for command, message := range map[string]string{
		"jobsum ls s3://nothing":                                  "s3://nothing: no such bucket",
		"jobsum --dir 's3://nothing/{user}' 1001":                 "no such bucket",
		"jobsum show s3://jobs/nothing":                           "s3://jobs/nothing: no such",
		"jobsum serve s3://":                                      "names no bucket",
		"AWS_SECRET_ACCESS_KEY=wrong-secret jobsum s3://jobs":     "refused the key",
		"AWS_ACCESS_KEY_ID=WRONGKEYID jobsum usage s3://jobs":     "refused the key",
		noKeys + "jobsum ls s3://jobs":                            "found no credentials",
		noKeys + "AWS_PROFILE=other jobsum ls s3://jobs":          `profile "other"`,
		"jobsum ls s3://" + testKey + ":" + testSecret + "@jobs/": "keys in AWS_ACCESS_KEY_ID",
		"jobsum merge s3://jobs":                                  "s3://jobs: jobsum does not write",
		"jobsum pack --dir s3://jobs 1001":                        "s3://jobs: jobsum does not write",
		"jobsum report store/jobs -o s3://jobs/a.html":            "s3://jobs/a.html: jobsum does not write",
		"jobsum export store/jobs -o s3://jobs/a.csv":             "s3://jobs/a.csv: jobsum does not write",
		"jobmon run --strict --dir s3://jobs/new -- true":         "cannot write in s3://jobs/new",
	} {
		r := s.run(command)
		if r.status == 0 || !strings.Contains(r.stderr, message) || regexp.MustCompile("KEYID|-secret").MatchString(r.stderr) {
			t.Errorf("%s: status %d, and: %s", command, r.status, r.stderr)
		}
	}
	s.run("test ! -e s3:").wantStatus(0)
}
