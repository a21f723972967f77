package logfile

import (
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// SafeName returns value as it stands in a file name.
func SafeName(value string) string {
	if value == "" {
		return schema.Unknown
	}
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, value)
}
