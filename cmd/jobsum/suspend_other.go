//go:build !unix

package main

import (
	"os"

	"github.com/jobmon/jobmon/internal/view/text"
)

// There is no Ctrl-Z here.
func suspending() []os.Signal { return nil }

func suspend(*text.Live) {}
