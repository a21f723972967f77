package scheduler

import "errors"

// ErrNotAnID means that no job of a scheduler could have that id.
var ErrNotAnID = errors.New("is not a job's id")

// An Attacher is a [Scheduler] that can start tasks in a running job from outside it.
type Attacher interface {
	// JobEnv returns env as it would be in an interactive allocation of the job, on the
	// login node. It fails unless the job is running, and belongs to the user uid. id may be any text.
	JobEnv(id string, uid int, env Env) (Env, error)
}
