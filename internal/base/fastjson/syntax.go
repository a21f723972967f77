package fastjson

import (
	"encoding/json"
	"unicode/utf8"
)

func skipSpace(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' && (text[i] == ' ' || text[i] == '\n' || text[i] == '\t' || text[i] == '\r') {
		i++
	}
	return i
}

func hasAt(text []byte, i int, word string) bool {
	return len(text)-i >= len(word) && string(text[i:i+len(word)]) == word
}

func expect(text []byte, i int, word string) int {
	if !hasAt(text, i, word) {
		return fail
	}
	return i + len(word)
}

// open goes to the first member of an object or a list, or past the end of an empty one.
func open(text []byte, i int, opening, closing byte) (at int, more bool) {
	if text[i] != opening {
		return fail, false
	}
	if i = skipSpace(text, i+1); i < len(text) && text[i] == closing {
		return i + 1, false
	}
	return i, true
}

// next goes from the end of one member to the next, or past the end of them all.
func next(text []byte, i int, closing byte) (at int, more bool) {
	if i == fail {
		return fail, false
	}
	switch i = skipSpace(text, i); {
	case i == len(text):
	case text[i] == ',':
		return skipSpace(text, i+1), true
	case text[i] == closing:
		return i + 1, false
	}
	return fail, false
}

// key reads a name and its colon.
func key(text []byte, i int) (name []byte, end int) {
	if name, i = unquote(text, i); i == fail {
		return nil, fail
	}
	return name, expect(text, skipSpace(text, i), ":")
}

func unquote(text []byte, i int) (value []byte, end int) {
	end, plain := stringEnd(text, i)
	if end == fail {
		return nil, fail
	}
	if plain {
		return text[i+1 : end-1], end
	}
	var s string
	if json.Unmarshal(text[i:end], &s) != nil {
		return nil, fail
	}
	return []byte(s), end
}

// stringEnd also reports whether the string is printable ASCII with no escapes.
func stringEnd(text []byte, i int) (end int, plain bool) {
	if i >= len(text) || text[i] != '"' {
		return fail, false
	}
	for i, plain = i+1, true; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			return i + 1, plain
		case c == '\\':
			i, plain = i+1, false
		case c < ' ' || c >= utf8.RuneSelf:
			plain = false
		}
	}
	return fail, false
}

// skipValue skips the value of an unknown key, up to the comma or brace after it.
func skipValue(text []byte, start int) int {
	const deepest = 100
	for i, depth := start, 0; i != fail && i < len(text) && depth < deepest; {
		switch c := text[i]; {
		case c == '"':
			i, _ = stringEnd(text, i)
			continue
		case depth == 0 && (c == ',' || c == '}'):
			if json.Valid(text[start:i]) {
				return i
			}
			return fail
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		i++
	}
	return fail
}

// LongestList returns the number of entries in the longest list of a JSON text, and allocates next to nothing.
func LongestList(text []byte) (longest int) {
	var commas [64]int // of each list that is open; an object's stay negative
	for i, depth := 0, 0; i != fail && i < len(text); {
		switch c := text[i]; c {
		case '"':
			i, _ = stringEnd(text, i)
			continue
		case '[', '{':
			if depth++; depth < len(commas) {
				if commas[depth] = 0; c == '{' {
					commas[depth] = -len(text)
				}
			}
		case ']', '}':
			depth = max(depth-1, 0)
		case ',':
			if depth < len(commas) {
				commas[depth]++
				longest = max(longest, commas[depth]+1)
			}
		}
		i++
	}
	return longest
}
