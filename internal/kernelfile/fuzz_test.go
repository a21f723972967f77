package kernelfile

import (
	"bytes"
	"slices"
	"strconv"
	"testing"
)

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"", "0-3,8\n", "18446744073709551615", "18446744073709551616", "key 1\nkeys 2\n", "some key=5 a=", "-1 \x00 7", "0-65535,0-65535,1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		words := bytes.FieldsFunc(text, func(r rune) bool { return r <= ' ' })
		into := make([]uint64, len(words)+1)
		if n := Uints(text, into); n != len(words) {
			t.Fatalf("%d words, want %d", n, len(words))
		}
		for i, word := range words {
			want, err := strconv.ParseUint(string(word), 10, 64)
			if got, ok := Uint(word); ok != (err == nil) || ok && (got != want || into[i] != want) {
				t.Fatalf("%q is %d, %v; strconv says %d, %v", word, got, ok, want, err)
			}
		}
		_, keyed := Keyed(text, "key")
		_, assigned := Assigned(text, "key")
		if (keyed || assigned) && !bytes.Contains(text, []byte("key")) {
			t.Fatal("a key was found that is not there")
		}
		if cpus := CPUList(text); len(cpus) > 2*maxCPUs || cpus != nil && (slices.Min(cpus) < 0 || slices.Max(cpus) >= maxCPUs) {
			t.Fatalf("%d CPUs, or one out of range", len(cpus))
		}
	})
}
