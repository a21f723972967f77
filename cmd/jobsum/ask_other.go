//go:build !linux

package main

import "github.com/jobmon/jobmon/schema"

// askEnd has no scheduler to ask on a laptop.
func askEnd(*schema.Merged) (*schema.Exit, error) { return nil, nil }
