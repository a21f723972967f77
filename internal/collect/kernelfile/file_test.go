package kernelfile

import (
	"bytes"
	"os"
	"slices"
	"testing"
)

func TestAReadingAllocatesNothing(t *testing.T) {
	f, err := Open("/proc/self/status")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var b Buffer
	allocations := testing.AllocsPerRun(20, func() {
		text, _ := b.Read(f)
		if pid, _ := Keyed(text, "Pid:"); int(pid) != os.Getpid() {
			t.Errorf("read PID %d", pid)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations for each reading", allocations)
	}
}

func TestAListOfManyPagesIsReadWhole(t *testing.T) {
	var b Buffer
	got, err := b.ReadPath("/proc/self/smaps")
	if err != nil || len(got) < 8192 || !bytes.Contains(got, []byte("[stack]")) {
		t.Errorf("read %d bytes, %v", len(got), err)
	}
}

func TestParsing(t *testing.T) {
	for _, bad := range []string{"", "max", "-1", "18446744073709551616", "1.5"} {
		if n, ok := Uint([]byte(bad)); ok {
			t.Errorf("%q = %d", bad, n)
		}
	}
	if got := CPUList([]byte("0-2,8\n")); !slices.Equal(got, []int{0, 1, 2, 8}) {
		t.Errorf("got %v", got)
	}
	for _, bad := range []string{"", "0-", "a", "0-4000000000"} {
		if got := CPUList([]byte(bad)); got != nil {
			t.Errorf("%q = %v", bad, got)
		}
	}
}
