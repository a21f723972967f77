package cli

import (
	"os"
	"strings"
)

// AtHome expands a path's leading ~. A shell does not expand it after "=" or in quotes, and a
// directory named ~ is dangerous to remove.
func AtHome(path string) (string, error) {
	if !strings.HasPrefix(path+"/", "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return home + path[1:], err
}
