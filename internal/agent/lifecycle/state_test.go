package lifecycle

import "testing"

func TestTransitions(t *testing.T) {
	for name, c := range map[string]struct {
		events []event
		want   state
	}{
		"a normal life":           {[]event{backendStarted, endRequested, backendReturned}, state{backend: measuring, hub: closed}},
		"a late start":            {[]event{backendIsLate, backendStarted}, state{backend: measuring}},
		"a timer after the start": {[]event{backendStarted, backendIsLate}, state{backend: measuring}},
		"a late failure":          {[]event{backendIsLate, backendFailed, backendStarted}, state{backend: failed}},
		"a second segment fails":  {[]event{backendStarted, backendFailed}, state{backend: measuring}},
		"TERM while starting":     {[]event{jobTerminated, jobEnded}, state{job: terminated}},
		"TERM after the job":      {[]event{jobEnded, jobTerminated}, state{job: terminated}},
		"an epilogue":             {[]event{statusRequired, jobEnded, endRequested}, state{job: over, hub: ending, endsWith: confirmedStatus}},
		"a relay under Slurm":     {[]event{tasksLaunched}, state{endsWith: launchedTasks}},
		"an end after the close":  {[]event{backendReturned, endRequested}, state{hub: closed}},
	} {
		var s state
		for _, e := range c.events {
			s = s.after(e)
		}
		if s != c.want {
			t.Errorf("%s: reached %+v, want %+v", name, s, c.want)
		}
	}
}

func TestNoEventGoesBackOrActsTwice(t *testing.T) {
	seen := map[state]bool{}
	var visit func(state)
	visit = func(s state) {
		if seen[s] {
			return
		}
		seen[s] = true
		for e := range statusRequired + 1 {
			next := s.after(e)
			if next.backend < s.backend || next.job < s.job || next.hub < s.hub || next.endsWith < s.endsWith || next.after(e) != next {
				t.Errorf("event %d takes %+v to %+v", e, s, next)
			}
			visit(next)
		}
	}
	if visit(state{}); len(seen) != 4*3*3*3 {
		t.Errorf("%d states can be reached", len(seen))
	}
}
