package control

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/tests/rig"
)

// scope is this test's alone, since abstract sockets are shared by the whole node.
func scope(t *testing.T) string { return fmt.Sprint(t.Name(), os.Getpid()) }

func connect(t *testing.T, a Address) (client, server *Conn) {
	listener, err := Listen(a)
	rig.Must(t, err)
	client, err = Dial(a, os.Getuid())
	rig.Must(t, err)
	server, err = Accept(listener)
	rig.Must(t, err)
	t.Cleanup(func() { client.Close(); server.Close(); _ = listener.Close() })
	return client, server
}

// A site's logger and a user's commands may be of different releases.
func TestReleasedAddressesAndMessagesKeepTheirForm(t *testing.T) {
	for got, want := range map[Address]Address{
		For("slurm:7", Relay, "7", "1", "n1", "/out", ""): "@jobmon/f8fd67b859f265cb5347ca14/fe1e46288066d70547f0d9ef/relay",
		OfLog("/out/a.log"): "@jobmon/log/357997c7ae32097344e55234",
	} {
		if got != want {
			t.Errorf("the address %s has become %s", want, got)
		}
	}
	for line, message := range map[string]any{
		`{"op":"attach","root":{"pid":5,"counted":true,"helpers":[6]},"attempt":2,"wishes":{"scrape":"http://a/b","scrape_match":["c"],"dcgm":"http://d/e"},"orders":"f"}`: &Request{},
		`{"op":"end","exit":{"exit_status":0,"exit_reason":"completed"},"host":"n1","doubtful":true,"job_id":"7","peak_rss":9}`:                                            &Request{},
		`{"op":"mark","name":"solve","t":1.5,"launch":"3","rank":"0"}`:                                                                                                     &Request{},
		`{"declined":true,"holding":true,"ended":true,"final":true,"problems":["a"],"result":["b"],"manifest":"c"}`:                                                        &Reply{},
	} {
		rig.Must(t, json.Unmarshal([]byte(line), message))
		if again, _ := json.Marshal(message); string(again) != line {
			t.Errorf("%s has become\n%s", line, again)
		}
	}
	if ops := fmt.Sprint([]Op{Attach, Leave, Start, Stop, Follow, Mark, Claim, Save, Term, End}); ops != "[attach leave start stop follow mark claim save term end]" {
		t.Errorf("the operations are %s", ops)
	}
}

func TestAnAddressHasOneListenerAndIsFoundByItsScope(t *testing.T) {
	logger, relay := For(scope(t), Logger, "a"), For(scope(t), Relay, "a")
	for _, a := range []Address{logger, relay, For(scope(t)+"other", Logger, "a")} {
		connect(t, a)
	}
	if _, err := Listen(logger); !errors.Is(err, ErrInUse) {
		t.Errorf("a second listener got %v", err)
	}
	if found, err := Discover(scope(t)); err != nil || !slices.Equal(found, []Address{logger, relay}) {
		t.Errorf("found %v, %v", found, err)
	}
	if logger.IsRelay() || !relay.IsRelay() || For("s", Logger, "ab", "c") == For("s", Logger, "a", "bc") {
		t.Error("different addresses are taken for the same")
	}
}

func TestAReplyCanBeReadAfterATimeoutOrAClose(t *testing.T) {
	client, server := connect(t, For(scope(t), Logger))
	if _, err := client.Call(Request{Op: Mark, Name: "a\nb"}, time.Millisecond); !errors.Is(err, ErrNoAnswer) {
		t.Fatalf("with no reply, got %v", err)
	}
	var request Request
	rig.Must(t, server.Receive(&request, 0))
	want := Reply{Ended: true, Problems: []string{request.Name}}
	rig.Must(t, server.Send(want))
	server.Close()
	got, err := client.Call(Request{Op: Leave}, 0)
	if err != nil || request.Name != "a\nb" || !cmp.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if err := client.Receive(&got, 0); !errors.Is(err, io.EOF) {
		t.Errorf("after the close, got %v", err)
	}
}

func TestOnlyWellFormedMessagesAreTaken(t *testing.T) {
	for line, taken := range map[string]bool{
		`{"op":"mark","key_of_a_later_release":1}`: true,
		`{"op":`: false,
		`{"name":"` + strings.Repeat("x", maxMessage) + `"}`: false,
	} {
		client, server := connect(t, For(scope(t), Logger, line))
		go func() { _, _ = fmt.Fprintln(client.socket, line) }()
		if err := server.Receive(&Request{}, 0); (err == nil) != taken {
			t.Errorf("%.50s: %v", line, err)
		}
	}
}

func TestOnlyRootAndTheOwnerAreTrusted(t *testing.T) {
	_, server := connect(t, For(scope(t), Logger))
	if int(server.Peer.Pid) != os.Getpid() || int(server.Peer.Uid) != os.Getuid() {
		t.Errorf("the peer is %+v", server.Peer)
	}
	for uid, want := range map[uint32]bool{0: true, 1000: true, 1001: false} {
		if server.Peer.Uid = uid; server.Trusted(1000) != want {
			t.Errorf("user %d trusted: %v", uid, !want)
		}
	}
}
