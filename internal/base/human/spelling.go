package human

import "strings"

// Closest returns the name that word is most likely a misspelling of, or "".
// It allows one typo in a name of four to seven letters, and two in a longer
// one. Case, spaces, hyphens and underscores do not count.
func Closest(word string, names []string) string {
	letters := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	word = letters(strings.ToLower(word))
	for typos := range 3 {
		for _, name := range names {
			if bare := letters(name); typos <= len(bare)/4 && withinEdits(word, bare, typos) {
				return name
			}
		}
	}
	return ""
}

// withinEdits reports whether adding, dropping, changing or swapping at most n letters turns a into b.
func withinEdits(a, b string, n int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || n == 0 {
		return len(a)+len(b) <= n
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b, n-1) || withinEdits(a, b[1:], n-1) || withinEdits(a[1:], b[1:], n-1) ||
		swapped && withinEdits(a[2:], b[2:], n-1)
}
