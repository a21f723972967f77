package commands

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestServeBehindNginx(t *testing.T) {
	b, tab := newBench(t), browser.Start(t)
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		if nginx, err = exec.LookPath("/usr/sbin/nginx"); err != nil {
			rig.Unavailable(t, "nginx is not on PATH")
		}
	}
	synth.Job{JobID: "7[1].pbs"}.Make(t, b.dir+"/out/a")
	synth.Job{JobID: "8"}.Make(t, b.dir+"/out")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Must(t, err)
	front := free.Addr().String()

	// The manual's proxy passes the path on, as Open OnDemand's /node does. The second takes it off, as its /rnode does.
	manual := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(rig.Text(rig.Top(), "docs/reference/api.md"))[1]
	var locations string
	var pages []string
	for base, upstreamPath := range map[string]string{"/jobmon": "", "/jobs": "/"} {
		b.run("rm -f url")
		_, address := b.serve("out --base-url " + base + "/")
		want(t, "the path that is printed", address.Path, base+"/")
		locations += strings.NewReplacer("/jobmon", base, "127.0.0.1:9477", address.Host+upstreamPath).Replace(manual)
		address.Host = front
		pages = append(pages, address.String())
	}
	config := "daemon off; master_process off; pid pid; events {} http { access_log off; "
	for kind := range strings.FieldsSeq("client_body proxy fastcgi uwsgi scgi") {
		config += kind + "_temp_path tmp; "
	}
	b.write(map[string]string{"nginx.conf": config + "server { listen " + front + "; " + locations + " location / { return 404; } } }"})
	rig.Must(t, free.Close())
	b.start("exec " + nginx + ` -p "$PWD" -c nginx.conf -e errors`)
	b.awaitFile("pid", "\n")

	for _, page := range pages {
		bare, _, _ := strings.Cut(page, "?")
		for _, route := range []string{"", "jobs/8", "api/usage", "compare", "metrics"} {
			status, _ := fetch(t, bare+route)
			want(t, route+" with no token", status, http.StatusUnauthorized)
		}
		tab.Open(page)
		for _, link := range browser.Eval[[]string](tab, `[...new Set([...document.querySelectorAll("a")].map(a => new URL(a.getAttribute("href"), location).href))]`) {
			if status, _ := fetch(t, link); status != http.StatusOK || !strings.HasPrefix(link, bare) {
				t.Errorf("%s has the status %d", link, status)
			}
		}
		follow(t, tab, "#jobs td.job a")
		tab.Click("[data-zoom=in]")
		awaitText(t, tab, "main", "Job 7[1].pbs", "the time shown")
		follow(t, tab, ".back a")
		follow(t, tab, "#filters button")
		want(t, "the jobs", idsIn(tab), "7[1].pbs 8")
		want(t, "problems", strings.Join(tab.Problems(), "\n"), "")
	}
}

func TestServeWithTLS(t *testing.T) {
	b := newBench(t)
	if _, err := exec.LookPath("openssl"); err != nil {
		rig.Unavailable(t, "openssl is not on PATH")
	}
	b.run(`mkdir out; for name in a b; do openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test \
		-addext subjectAltName=DNS:jobs.example.org -keyout $name.key -out $name.pem; done`).wantStatus(0)
	b.run("jobsum serve out --tls-cert a.pem").wantStatus(2).wantMessages("give both")
	b.run("jobsum serve out --tls-cert a.pem --tls-key b.key").wantStatus(1).wantMessages("does not match")
	b.run("jobsum serve out --tls-cert a.pem --tls-key gone").wantStatus(1).wantMessages("gone: no such file")
	b.run("jobsum serve out --base-url portal.example.org/jobmon").wantStatus(2).wantMessages("write a URL such as")

	_, address := b.serve("out --tls-cert a.pem --tls-key a.key")
	want(t, "the URL", address.Scheme+"://"+address.Hostname(), "https://jobs.example.org")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(b.text("a.pem")))
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: address.Hostname()}}}
	defer client.CloseIdleConnections()
	for query, status := range map[string]int{address.RawQuery: http.StatusOK, "": http.StatusUnauthorized} {
		request, err := http.NewRequest(http.MethodGet, "https://127.0.0.1:"+address.Port()+"/?"+query, nil)
		rig.Must(t, err)
		request.Host = address.Host
		response, err := client.Do(request)
		rig.Must(t, err)
		page, _ := io.ReadAll(response.Body)
		rig.Must(t, response.Body.Close())
		want(t, "the status", response.StatusCode, status)
		want(t, "the list is shown", strings.Contains(string(page), "No jobs here"), status == http.StatusOK)
	}
}
