package client

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// The clock here is not the machine's, so this holds on any load.
func TestAScriptIsHeldUpForUnderTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var said strings.Builder
		unread, hung := io.Pipe()
		never := make(chan struct{})
		defer func() { close(never); _ = unread.Close() }()
		for name, stderr := range map[string]io.Writer{"works": &said, "hangs too": hung} {
			began := time.Now()
			(&Client{Stderr: stderr}).finish(func() { <-never })
			if waited := time.Since(began); waited >= 10*time.Second {
				t.Errorf("waited %v when standard error %s", waited, name)
			}
		}
		if !strings.Contains(said.String(), "gave up waiting") {
			t.Errorf("the user was told %q", said.String())
		}
	})
}
