package daemon

import (
	"log/syslog"
	"net"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestAWarningIsWhatPackageSyslogSends(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	server, err := net.ListenPacket("unixgram", path)
	rig.Must(t, err)
	defer func() { _ = server.Close() }()
	peer, err := syslog.Dial("unixgram", path, syslog.LOG_DAEMON, "jobmon")
	rig.Must(t, err)
	rig.Must(t, peer.Warning("job 1: 100% full"))
	warnSyslog(path, "job 1: 100% full")

	next := func() string {
		message := make([]byte, 200)
		n, _, err := server.ReadFrom(message)
		rig.Must(t, err)
		return regexp.MustCompile(`\w{3} [ \d]\d \d\d:\d\d:\d\d`).ReplaceAllString(string(message[:n]), "TIME")
	}
	if want, got := next(), next(); got != want {
		t.Errorf("sent %q, want %q", got, want)
	}
}
