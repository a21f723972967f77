//go:build !linux

package ndjson

import "os"

func isOnNFS(*os.File) bool { return false }

func startWriteback(*os.File) {}
