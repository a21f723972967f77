package fastjson

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// number returns the bits of a float64, uint64 or int64.
func (d *decoder) number(start int, k kind) (word uint64, end int) {
	text, i := d.text, start
	for ; uint(i) < uint(len(text)) && text[i]-'0' <= 9; i++ {
		word = word*10 + uint64(text[i]-'0')
	}
	digits := i - start
	if digits == 0 || digits > 18 || digits > 1 && text[start] == '0' || i == len(text) {
		return d.rareNumber(start, k)
	}
	if k != floatKind {
		if text[i] == '.' || text[i]|0x20 == 'e' || k == intKind && digits > 9 {
			return d.rareNumber(start, k)
		}
		return word, i
	}
	scale := 1.0
	if text[i] == '.' {
		for i++; uint(i) < uint(len(text)) && text[i]-'0' <= 9; i++ {
			word, scale = word*10+uint64(text[i]-'0'), scale*10
		}
		if scale == 1 || i == len(text) {
			return 0, fail
		}
	}
	// Up to 15 digits, both numbers are exact as floats, so their quotient is rounded as ParseFloat would.
	if i-start > 15 || text[i]|0x20 == 'e' {
		return d.rareNumber(start, k)
	}
	return math.Float64bits(float64(int64(word)) / scale), i
}

func (d *decoder) rareNumber(start int, k kind) (word uint64, end int) {
	end = numberEnd(d.text, start)
	literal := d.text[start:end]
	if !json.Valid(literal) {
		return 0, fail
	}
	digits := len(literal) - bytes.Count(literal, []byte("."))
	d.extreme = d.extreme || digits > 18 || k == intKind && digits > 9 || bytes.ContainsAny(literal, "eE")
	var err error
	switch k {
	case floatKind:
		var x float64
		x, err = strconv.ParseFloat(string(literal), 64)
		word = math.Float64bits(x)
	case uintKind:
		word, err = strconv.ParseUint(plainInteger(string(literal)), 10, 64)
	default:
		var n int64
		n, err = strconv.ParseInt(plainInteger(string(literal)), 10, 64)
		word = uint64(n)
	}
	if err != nil {
		return 0, fail
	}
	return word, end
}

func numberEnd(text []byte, i int) int {
	for i < len(text) && (text[i]-'0' <= 9 || strings.IndexByte(".eE+-", text[i]) >= 0) {
		i++
	}
	return i
}

// plainInteger rewrites a valid JSON number with digits only, if it is whole and has no more digits than a uint64.
func plainInteger(literal string) string {
	unsigned, negative := strings.CutPrefix(literal, "-")
	mantissa, power, hasPower := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, err := int64(0), error(nil)
	if hasPower {
		exponent, err = strconv.ParseInt(power, 10, 16)
	}
	all := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(all, "0")
	zeros := int(exponent) - len(fraction) + len(all) - len(digits)
	switch {
	case digits == "":
		return "0"
	case err != nil || zeros < 0 || len(digits)+zeros > 20:
		return literal
	case negative:
		digits = "-" + digits
	}
	return digits + strings.Repeat("0", zeros)
}

// plainIntegers rewrites each whole number of a JSON text with digits only, as encoding/json requires
// for an integer. Strings and line breaks are unchanged.
func plainIntegers(text []byte) []byte {
	var plain []byte
	copied := 0
	for i := 0; i != fail && i < len(text); {
		switch c := text[i]; {
		case c == '"':
			i, _ = stringEnd(text, i)
		case c == '-' || c-'0' <= 9:
			end := numberEnd(text, i)
			if literal := text[i:end]; bytes.ContainsAny(literal, ".eE-") && json.Valid(literal) {
				plain = append(append(plain, text[copied:i]...), plainInteger(string(literal))...)
				copied = end
			}
			i = end
		default:
			i++
		}
	}
	if copied == 0 {
		return text
	}
	return append(plain, text[copied:]...)
}

// shortFloats reads numbers such as "7," and "98.5,", of which a log has one for each CPU, for as long as they come.
func shortFloats(text []byte, i int, words []uint64) ([]uint64, int) {
	for i+len("100.0,0") <= len(text) {
		rest, n := text[i:i+len("100.0,0")], 1
		whole := int64(rest[0] - '0')
		for ; n < 3 && rest[n]-'0' <= 9; n++ {
			whole = whole*10 + int64(rest[n]-'0')
		}
		x := float64(whole)
		if rest[0]-'0' > 9 || rest[0] == '0' && n > 1 {
			break
		}
		if rest[n] == '.' && rest[n+1]-'0' <= 9 {
			x, n = float64(whole*10+int64(rest[n+1]-'0'))/10, n+2
		}
		if rest[n] != ',' || rest[n+1] <= ' ' {
			break
		}
		words, i = append(words, math.Float64bits(x)), i+n+1
	}
	return words, i
}
