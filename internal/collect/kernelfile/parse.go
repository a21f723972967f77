package kernelfile

import (
	"bytes"
	"math"
)

// maxCPUs is well above any kernel's NR_CPUS, and bounds a malformed list.
const maxCPUs = 1 << 16

// Field returns the first blank-separated word of text, and what follows it.
func Field(text []byte) (word, rest []byte) {
	start := 0
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	end := start
	for end < len(text) && text[end] > ' ' {
		end++
	}
	return text[start:end], text[end:]
}

// Uint parses the first word of text. It reports false if that is not a number.
func Uint(text []byte) (uint64, bool) {
	word, _ := Field(text)
	var n uint64
	for _, c := range word {
		digit := uint64(c - '0')
		if digit > 9 || n > (math.MaxUint64-digit)/10 {
			return 0, false
		}
		n = n*10 + digit
	}
	return n, len(word) > 0
}

// Uints fills into from the words of text, and returns how many it filled.
// A word that is not an unsigned number, such as a zombie's -1, gives 0.
func Uints(text []byte, into []uint64) int {
	for i := range into {
		var word []byte
		if word, text = Field(text); len(word) == 0 {
			return i
		}
		into[i], _ = Uint(word)
	}
	return len(into)
}

// After returns the rest of the line whose first word is key.
func After(text []byte, key string) ([]byte, bool) {
	for from := 0; ; {
		at := bytes.Index(text[from:], []byte(key))
		if at < 0 {
			return nil, false
		}
		at += from
		if rest := text[at+len(key):]; (at == 0 || text[at-1] == '\n') && len(rest) > 0 && rest[0] <= ' ' {
			line, _, _ := bytes.Cut(rest, []byte{'\n'})
			return line, true
		}
		from = at + len(key)
	}
}

// Keyed returns the number on the line whose first word is key.
func Keyed(text []byte, key string) (uint64, bool) {
	rest, _ := After(text, key)
	return Uint(rest)
}

// NamedValue returns the number in the word "name=number" of line.
func NamedValue(line []byte, name string) (uint64, bool) {
	for word, rest := Field(line); len(word) > 0; word, rest = Field(rest) {
		if len(word) > len(name) && word[len(name)] == '=' && string(word[:len(name)]) == name {
			return Uint(word[len(name)+1:])
		}
	}
	return 0, false
}

// CPUList parses a list such as "0-3,8". It returns nil for a malformed one.
func CPUList(text []byte) []int {
	var cpus []int
	for part := range bytes.SplitSeq(bytes.TrimSpace(text), []byte{','}) {
		from, to, isRange := bytes.Cut(part, []byte{'-'})
		if !isRange {
			to = from
		}
		first, firstOK := Uint(from)
		last, lastOK := Uint(to)
		if !firstOK || !lastOK || last >= maxCPUs || len(cpus) >= maxCPUs {
			return nil
		}
		for cpu := first; cpu <= last; cpu++ {
			cpus = append(cpus, int(cpu))
		}
	}
	return cpus
}
