package cli

import (
	"os"
	"strings"
)

// AtHome expands a path's leading ~. A shell leaves it alone after "=" and in
// quotes, and a directory called ~ is a trap for rm.
func AtHome(path string) (string, error) {
	if !strings.HasPrefix(path+"/", "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return home + path[1:], err
}
