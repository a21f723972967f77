package control

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Address is the name of an abstract socket. Holding one is a node-local lock.
type Address string

// The kinds of listener that a job can have on a node.
const (
	Logger = "logger"
	Relay  = "relay"
)

// For returns the address of one kind of listener for a job. Every process
// of the job can work out scope, and parts distinguish the job's listeners.
func For(scope, kind string, parts ...string) Address {
	return Address(scopePrefix(scope) + digest(parts...) + "/" + kind)
}

// OfLog returns the address that the one writer of a log holds.
func OfLog(path string) Address { return Address("@jobmon/log/" + digest(path)) }

// IsRelay reports whether a relay listens at a.
func (a Address) IsRelay() bool { return strings.HasSuffix(string(a), "/"+Relay) }

// Discover lists the addresses in use on this node for scope.
func Discover(scope string) ([]Address, error) {
	table, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return nil, fmt.Errorf("cannot look for loggers: %w", err)
	}
	var found []Address
	prefix := scopePrefix(scope)
	for word := range strings.FieldsSeq(string(table)) {
		if strings.HasPrefix(word, prefix) {
			found = append(found, Address(word))
		}
	}
	slices.Sort(found)
	return slices.Compact(found), nil // each connection repeats its listener's name
}

func scopePrefix(scope string) string { return "@jobmon/" + digest(scope) + "/" }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}
