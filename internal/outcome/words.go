package outcome

import (
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// Stalled is what a table shows in place of "running" while the job is in a stall.
const Stalled = "stalled"

// Word returns an outcome as a table shows it.
func Word(outcome string) string {
	switch outcome {
	case schema.OutcomeTimeout:
		return "timed out"
	case schema.OutcomeOutOfMemory:
		return "out of memory"
	}
	return outcome
}

// Describe returns the [Word] for m.Outcome, with the evidence for it.
func Describe(m *schema.Merged) string {
	word, exit := Word(m.Outcome), exitOf(m)
	switch m.Outcome {
	case schema.OutcomeRunning:
		if m.NumNodesReporting == 0 {
			return word + " (no node has reported yet)"
		} else if m.Stall != nil {
			return word + ", but " + Stalled + " for " + human.Seconds(m.Stall.End-m.Stall.Start)
		}
	case schema.OutcomeFailed:
		if opt.Value(exit.ExitStatus) != 0 {
			return word + " with " + Status(exit.ExitStatus) + schedulersCause(exit)
		}
	case schema.OutcomeOutOfMemory:
		if exit.ExitStatus != nil && *exit.ExitStatus == 0 {
			return word + " (a process was killed, though the job exited with status 0)"
		}
	case schema.OutcomeCancelled:
		if strings.HasSuffix(exit.ExitReason, Requeued) {
			return word + " and requeued"
		}
	case schema.OutcomeUnknown:
		return "outcome " + word + " (" + whyUnknown(m) + ")"
	}
	return word
}

// schedulersCause explains a negative status, which is a scheduler's own code.
func schedulersCause(exit schema.Exit) string {
	if i := strings.Index(exit.ExitReason, " ("); i >= 0 && *exit.ExitStatus < 0 {
		return exit.ExitReason[i:]
	}
	return ""
}

func whyUnknown(m *schema.Merged) string {
	_, recorded, hasReason := strings.Cut(m.ExitReason, schema.Unknown+": ")
	switch partial := len(m.NodesPartial); {
	case m.NumNodesReporting == 0:
		return "no node has reported"
	case hasReason:
		return recorded
	case partial == 0:
		return "no exit status was recorded"
	case partial < m.NumNodesReporting:
		return "no exit status from " + human.Count(partial, "node")
	}
	return "logging stopped with no exit status"
}

// Status words the exit status of a job or of one of its nodes.
func Status(status *int) string {
	if status == nil {
		return "no exit status"
	}
	text := fmt.Sprint("exit status ", *status)
	// These are Linux's numbers, wherever the job is read.
	signals := map[int]string{1: "HUP", 2: "INT", 4: "ILL", 6: "ABRT", 7: "BUS", 8: "FPE", 9: "KILL", 11: "SEGV", 13: "PIPE", 15: "TERM", 24: "XCPU"}
	if name, known := signals[*status-128]; known {
		text += " (SIG" + name + ")"
	}
	return text
}

// A Severity says how a view colours an outcome. Its values are the page's CSS classes.
type Severity string

// The severities.
const (
	Live    Severity = "live"
	Good    Severity = "good"
	Bad     Severity = "bad"
	Unknown Severity = "unknown"
)

// SeverityOf returns an outcome's severity.
func SeverityOf(outcome string) Severity {
	switch outcome {
	case schema.OutcomeRunning:
		return Live
	case schema.OutcomeCompleted:
		return Good
	case schema.OutcomeUnknown:
		return Unknown
	}
	return Bad
}
