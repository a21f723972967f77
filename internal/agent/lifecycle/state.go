package lifecycle

// state is where a hub is in its life. It has four parts because they advance
// independently: the scheduler can end a job whose logger is still starting.
// Only [state.after] changes it.
//
//	backend:  starting ─► overdue ─► measuring or failed
//	job:      running ─► over ─► terminated
//	hub:      open ─► ending ─► closed
//	endsWith: script ─► launchedTasks or confirmedStatus
//
// A part can skip a step, and never goes back.
type state struct {
	backend  backendState
	job      jobState
	hub      hubState
	endsWith endSource
}

type backendState int

const (
	starting  backendState = iota // clients wait for it
	overdue                       // it is stuck, and clients go on without it
	measuring                     // the log is open
	failed                        // it will measure nothing
)

type jobState int

const (
	running    jobState = iota
	over                // its processes have gone, or its epilogue has run
	terminated          // the scheduler has sent TERM
)

type hubState int

const (
	open   hubState = iota // it takes new holds
	ending                 // the backend has been told to end
	closed                 // the backend has returned its result
)

// endSource is what a hub relies on to learn that the job has ended.
type endSource int

const (
	script          endSource = iota // a region ends when its script exits
	launchedTasks                    // the scheduler tells the launched loggers, so a script's exit is ignored
	confirmedStatus                  // an epilogue must ask the scheduler if its status is doubtful
)

type event int

const (
	backendIsLate event = iota
	backendStarted
	backendFailed
	backendReturned
	jobEnded
	jobTerminated
	endRequested
	tasksLaunched
	statusRequired
)

// after returns the state that an event leads to.
func (s state) after(e event) state {
	switch {
	case e == backendIsLate && s.backend == starting:
		s.backend = overdue
	case e == backendStarted && !s.hasStarted():
		s.backend = measuring
	case e == backendFailed && !s.hasStarted():
		s.backend = failed
	case e == jobEnded && s.job == running:
		s.job = over
	case e == jobTerminated:
		s.job = terminated
	case e == endRequested && s.hub == open:
		s.hub = ending
	case e == backendReturned:
		s.hub = closed
	case e == tasksLaunched && s.endsWith == script:
		s.endsWith = launchedTasks
	case e == statusRequired && s.endsWith == script:
		s.endsWith = confirmedStatus
	}
	return s
}

// hasStarted reports whether the backend's start is over, however it went.
func (s state) hasStarted() bool { return s.backend >= measuring }
