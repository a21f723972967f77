package kernelfile

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"testing"
)

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"", "0-3,8\n", "18446744073709551615", "18446744073709551616", "keys 2\nmonkey 3\nkeykey 4\nkey 1\n", "key\n1", "some key=5 a=", "-1 \x00 7", "0-65535,0-65535,1"} {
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
		var want []byte
		line := regexp.MustCompile(`(?m)^key(?:\n|([\x00- ].*))`).FindSubmatch(text)
		if line != nil {
			want = line[1]
		}
		if got, ok := After(text, "key"); ok != (line != nil) || !bytes.Equal(got, want) {
			t.Fatalf("after the key comes %q, %v; want %q", got, ok, want)
		}
		if _, assigned := NamedValue(text, "key"); assigned && !bytes.Contains(text, []byte("key")) {
			t.Fatal("a key was found that is not there")
		}
		if cpus := CPUList(text); len(cpus) > 2*maxCPUs || cpus != nil && (slices.Min(cpus) < 0 || slices.Max(cpus) >= maxCPUs) {
			t.Fatalf("%d CPUs, or one out of range", len(cpus))
		}
	})
}
