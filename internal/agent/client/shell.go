package client

import (
	_ "embed"

	"github.com/jobmon/jobmon/internal/base/human"
)

//go:embed functions.sh
var functions string

// Functions returns shell code that defines telemetry_start and telemetry_stop.
// They call the program at path, whatever the script later does to PATH.
func Functions(path string) string {
	return "_jobmon_program=" + human.ShellWord(path) + "\n" + functions
}
