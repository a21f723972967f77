package logger

import (
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
)

func TestAnAlarmRingsOnceAndNeverEarly(t *testing.T) {
	withoutTimerfd := &alarm{C: make(chan struct{}, 1)}
	withoutTimerfd.fallback = time.AfterFunc(time.Hour, withoutTimerfd.ring)
	for _, a := range []*alarm{newAlarm(time.Hour), withoutTimerfd} {
		rung := func() bool { return len(a.C) > 0 }
		for _, after := range []time.Duration{0, 20 * time.Millisecond, time.Millisecond} {
			began := time.Now()
			a.Reset(after)
			rig.Eventually(t, "the alarm", rung)
			if took := time.Since(began); took < after {
				t.Errorf("set for %v, it rang after %v", after, took)
			}
		}
		<-a.C
		if a.ring(); rung() {
			t.Error("it rang twice")
		}
		a.Reset(0)
		rig.Eventually(t, "the alarm", rung)
		a.Reset(time.Hour)
		if a.ring(); rung() { // as from an expiry that was on its way
			t.Error("a ring outlived its resetting")
		}
		a.Stop()
	}
}
