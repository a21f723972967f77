package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/jobmon/jobmon/internal/base/human"
)

// safe escapes what the screen cannot show as text. Doing so twice changes nothing.
func (s Screen) safe(text string) string {
	text = human.Text(text)
	if s.Unicode || isASCII(text) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// A letter is a character with its combining marks, which is never split.
type letter struct {
	text  string
	width int
}

// letters splits text into letters. Where terminals differ it assumes the greater width: some join an
// emoji and its modifier, and some do not.
func letters(text string) (all []letter) {
	for state := -1; text != ""; {
		var l letter
		l.text, text, l.width, state = uniseg.FirstGraphemeClusterInString(text, state)
		if utf8.RuneCountInString(l.text) > 1 {
			apart := 0
			for _, r := range l.text {
				apart += min(uniseg.StringWidth(string(r)), 2)
			}
			l.width = max(l.width, apart)
		}
		all = append(all, l)
	}
	return all
}

// widthOf returns the columns that safe, unpainted text takes.
func widthOf(text string) (width int) {
	if isASCII(text) {
		return len(text)
	}
	for _, l := range letters(text) {
		width += l.width
	}
	return width
}

// fitting returns the length in bytes of as many letters as fit in width.
func fitting(all []letter, width int) (bytes int) {
	for _, l := range all {
		if width -= l.width; width < 0 {
			break
		}
		bytes += len(l.text)
	}
	return bytes
}

// clip keeps the start of text that is too wide.
func (s Screen) clip(text string, width int) string {
	if widthOf(text) <= width {
		return text
	}
	return text[:fitting(letters(text), width-1)] + s.glyphs("…", "~")
}

// clipStart keeps the end, which is where the names of hosts differ.
func (s Screen) clipStart(text string, width int) string {
	if widthOf(text) <= width {
		return text
	}
	all := letters(text)
	slices.Reverse(all)
	return s.glyphs("…", "~") + text[len(text)-fitting(all, width-1):]
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// padding is what follows text in a column of that width.
func padding(text string, width int) string { return spaces(width - widthOf(text)) }

// wrap breaks text at spaces, but not between a number and its unit. It breaks a word only if the word
// is wider than a line.
func wrap(text string, width int) (lines []string) {
	for all := letters(text); len(all) > 0; {
		end, space, afterNumber := 0, 0, 0
		for left := width; end < len(all) && all[end].width <= left; end++ {
			left -= all[end].width
			switch {
			case end+1 == len(all) || all[end+1].text != " ":
			case endsInNumber(all[:end+1]):
				afterNumber = end + 1
			default:
				space = end + 1
			}
		}
		if end < len(all) && wordFits(all, end, width) {
			end = cmp.Or(space, afterNumber, end)
		}
		var line strings.Builder
		for _, l := range all[:end] {
			line.WriteString(l.text)
		}
		lines = append(lines, strings.TrimRight(line.String(), " "))
		all = all[max(end, 1):] // marks can make a letter wider than any line
		for len(all) > 0 && all[0].text == " " {
			all = all[1:]
		}
	}
	return lines
}

// wordFits reports whether the word that a break before all[at] would split is no wider than most.
func wordFits(all []letter, at, most int) bool {
	if all[at].text == " " {
		return true
	}
	width := 0
	for i := at; i < len(all) && all[i].text != " " && width <= most; i++ {
		width += all[i].width
	}
	for i := at - 1; i >= 0 && all[i].text != " "; i-- {
		width += all[i].width
	}
	return width <= most
}

// endsInNumber reports whether the last word is a bare number.
func endsInNumber(all []letter) bool {
	start := len(all)
	for start > 0 && strings.Trim(all[start-1].text, "0123456789.") == "" {
		start--
	}
	return start < len(all) && all[len(all)-1].text != "." && (start == 0 || all[start-1].text == " ")
}
