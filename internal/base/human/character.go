package human

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SyntaxError returns a parser's error about the start of rest. The TOML parser
// reports only the first byte of a character that is not ASCII, so that a no-break space
// appears as 'Â', and JSON's prints it unseen. For such a character, the result names it instead.
func SyntaxError(err error, rest []byte) error {
	r, size := utf8.DecodeRune(rest)
	switch {
	case size == 0 || r < utf8.RuneSelf:
		return err
	case r == utf8.RuneError:
		return errors.New("unexpected character that is not UTF-8; retype it, or save the file as UTF-8")
	case r == '\u00a0':
		return fmt.Errorf("unexpected no-break space (%U); replace it with an ordinary space", r)
	case unicode.IsSpace(r):
		return fmt.Errorf("unexpected special space (%U); replace it with an ordinary space", r)
	case !unicode.IsGraphic(r):
		return fmt.Errorf("unexpected invisible character (%U); delete it", r)
	case strings.ContainsRune("‘’‚“”„«»", r):
		return fmt.Errorf(`unexpected curly quote %c (%[1]U); replace it with "`, r)
	}
	return fmt.Errorf("unexpected character %c (%[1]U)", r)
}
