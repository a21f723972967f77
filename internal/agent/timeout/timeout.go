// Package timeout lists how long jobmon's processes wait for one another, for
// the scheduler and for the file system.
//
// The waits nest: a job script waits for a command, the command for a relay, the
// relay for the loggers, and the first node's logger for the others. An inner
// wait expires first, so that the process that knows the cause can report it.
package timeout

import (
	"time"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// The waits when measuring starts:
//
//	RelayStart > LoggerStart + Launch
//	LoggerStart > Booking > scheduler.AskTimeout
//	Connect > LogClaim > SiteEnd
const (
	// RelayStart is how long a command waits for a relay, which may query the scheduler twice.
	RelayStart = 2*scheduler.AskTimeout + Launch + 5*time.Second
	// Launch is how long a relay waits for every node's log to grow.
	Launch = 30 * time.Second
	// LoggerStart is how long a job waits for the scheduler's answer and the output
	// directory. The job then goes on, and the logger catches up if it can.
	LoggerStart = scheduler.AskTimeout + 4*time.Second
	// Booking is how long a logger waits for the first node to put the scheduler's answer in the manifest.
	Booking = scheduler.AskTimeout + time.Second
	// PublishedBooking replaces Booking where the manifest should exist already.
	PublishedBooking = time.Second
	// Connect is how long a command keeps trying while an earlier logger is ending.
	Connect = Exit
	// LogClaim is how long a new logger waits for its log's last writer to end.
	LogClaim = 20 * time.Second
	// FirstRequest is how long a new logger, or a new connection, may go without a request.
	FirstRequest = 10 * time.Second
	// OtherRanks is how long after its own start a rank's logger expects the other nodes' to start.
	OtherRanks = 10 * time.Second
	// UserLookup bounds each call of id or getent.
	UserLookup = 3 * time.Second
	// Cgroup is how long a site's logger delays job_start for the job's cgroup to appear.
	Cgroup = 5 * time.Second
)

// The waits when a command or a region ends:
//
//	10 s > CommandEnd + LastMessage
//	CommandEnd > RelayEnd > Launchers > LoggerEnd > OtherNodes
const (
	// CommandEnd is how long run and stop wait for the result.
	CommandEnd = 9500 * time.Millisecond
	// LastMessage bounds the warning that follows, since standard error may be on a file system that hangs.
	LastMessage = 400 * time.Millisecond
	// Advice is how much of what is left of CommandEnd they give jobsum, for the closing lines.
	Advice = 3 * time.Second
	// RelayEnd bounds the whole of a relay's end.
	RelayEnd = CommandEnd - 300*time.Millisecond
	// Launchers is how long a relay waits for its launchers to exit.
	Launchers = CommandEnd - time.Second
	// LoggerEnd bounds a logger's last writes and the merge.
	LoggerEnd = CommandEnd - 2*time.Second
	// OtherNodes is how long the first node waits for the others' summaries.
	OtherNodes = LoggerEnd - Merge
	// Merge is the time that is kept for the merge itself.
	Merge = 1500 * time.Millisecond
	// Orphans is how long a relay waits at its end for loggers that have outlived their launchers.
	Orphans = 2500 * time.Millisecond
)

// The waits when the scheduler ends a job:
//
//	Exit > Epilog > SiteEnd > SiteOtherNodes > FirstNodeExit > scheduler.AskTimeout
//	Exit > the scheduler's grace period + AfterGrace + Merge
//	OrphansAfterGrace > AfterGrace + Merge
const (
	// Exit is how long a process that has been told to end may take before it exits regardless.
	Exit = 30 * time.Second
	// Epilog is how long an epilogue waits for a site's logger.
	Epilog = SiteEnd + time.Second
	// SiteEnd and SiteOtherNodes replace LoggerEnd and OtherNodes for a site's logger.
	// Epilogues hold up no script, and do not all begin together.
	SiteEnd        = LoggerEnd + SiteOtherNodes
	SiteOtherNodes = 10 * time.Second
	// FirstNodeExit is how long a site's logger waits for the exit status that the first node asks the scheduler for.
	FirstNodeExit = scheduler.AskTimeout + 2*time.Second
	// AfterGrace is how long the first node waits for the others once the grace period is over.
	AfterGrace = 3 * time.Second
	// OrphansAfterGrace is the same for a relay whose launchers were killed.
	OrphansAfterGrace = 5 * time.Second
	// ExitStatus is how long a logger waits to be told the status of a cancelled job whose processes have gone.
	ExitStatus = 1500 * time.Millisecond
	// LateStop is how long a logger or a relay that has ended keeps the result for a script that has yet to call stop.
	LateStop = 30 * time.Second
)

// The waits that contain no other.
const (
	Send          = 2 * time.Second        // to write a message to a socket
	Mark          = 2 * time.Second        // for a logger to acknowledge a mark or a claim
	Claim         = 250 * time.Millisecond // for the other loggers, once one has claimed the caller
	LastReply     = time.Second            // for the clients to take their last replies
	Cleanup       = time.Second            // to remove a relay's file
	JobCompleting = 2 * time.Minute        // for the scheduler to say how a job ended, once its loggers have
	CheckDir      = 5 * time.Second        // for "jobmon check" to try the output directory
)

// The waits of the process that supervises a wrapped command.
const (
	// SameSignal is how long a sender that signals a job's processes one by one, as PBS does, gets to reach the others.
	SameSignal = 50 * time.Millisecond
	// Witness is how long the signal witness gets to answer.
	Witness = time.Second
	// HelperSlot is how long a rank waits for its turn to start or end, under a low ulimit -u.
	HelperSlot = 10 * time.Second
)

// Run calls work, and reports false if it has not returned after limit. A call
// to a dead file system cannot be interrupted, so work is left running.
func Run(limit time.Duration, work func()) bool {
	done := make(chan struct{})
	go func() { defer close(done); work() }()
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// Inventory is how long job_start waits for a node's inventory that is still being read.
const Inventory = 250 * time.Millisecond

// After a query has failed, it is repeated in the background. The pause grows fourfold each time.
const (
	LateQuery      = time.Minute
	QueryPause     = 30 * time.Second
	LastQueryPause = time.Hour
)
