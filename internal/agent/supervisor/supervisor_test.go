package supervisor

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// What the supervisor does is tested through jobmon itself, in tests/commands.
func TestTheCompiledCodeNeedsNoRuntime(t *testing.T) {
	// The panics are of bounds that hold. The write barrier is off, and the stack is large enough.
	allowed := regexp.MustCompile(`/supervisor\.|^syscall\.RawSyscall6$|^runtime\.(panic|morestack|gcWriteBarrier|wb|mem(move|equal|clrNoHeap)|duff)`)
	for _, build := range [][]string{{"amd64"}, {"arm64"}, {"amd64", "-race"}, {"arm64", "-race"}} {
		cmd := exec.Command("go", "build", "-gcflags=-S "+strings.Join(build[1:], ""), ".")
		cmd.Env = append(os.Environ(), "GOARCH="+build[0])
		listing, err := cmd.CombinedOutput()
		listing = regexp.MustCompile(`(?m)^type:\.eq.*\n(\t.*\n)*`).ReplaceAll(listing, nil) // generated, and never called
		var called []string
		for _, call := range regexp.MustCompile(`\tCALL\t(\S+)\(SB\)`).FindAllSubmatch(listing, -1) {
			called = append(called, string(call[1]))
		}
		if err != nil || !slices.Contains(called, "syscall.RawSyscall6") {
			t.Fatalf("%v: %v: %.2000s", build, err, listing)
		}
		if others := slices.DeleteFunc(called, allowed.MatchString); len(others) > 0 {
			t.Errorf("%v: it calls %v", build, slices.Compact(slices.Sorted(slices.Values(others))))
		}
	}
}
