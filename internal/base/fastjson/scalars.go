package fastjson

import (
	"math"
	"strconv"
)

// appendFloat formats the rounded numbers that samples hold, and reports false for others. A decimal
// of at most 15 digits that parses back to f is the shortest one that does.
func appendFloat(text []byte, f float64) (_ []byte, ok bool) {
	scale := uint64(1e6)
	switch {
	case math.Signbit(f), !(f < 1e12):
		return text, false
	case f >= 1e9:
		scale = 1e3
	}
	scaled := uint64(f*float64(scale) + 0.5)
	if float64(scaled)/float64(scale) != f {
		return text, false
	}
	text = strconv.AppendUint(text, scaled/scale, 10)
	if scaled %= scale; scaled > 0 {
		text = append(text, '.')
	}
	for scaled > 0 {
		scale /= 10
		text, scaled = append(text, byte('0'+scaled/scale)), scaled%scale
	}
	return text, true
}

// isPlain reports whether s needs no escapes.
func isPlain(s string) bool {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
