package logger

import (
	"testing"
	"time"
)

func TestTicksFallOnMultiplesOfTheInterval(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct{ now, interval, want time.Duration }{
		{1_700_000_000_300 * ms, time.Second, 700 * ms},
		{1_700_000_001_300 * ms, 5 * time.Second, 3700 * ms},
		{1_700_000_000_999 * ms, time.Second, 1001 * ms}, // too near
		{1_700_000_000_000 * ms, 7 * time.Second, time.Second},
	} {
		if got := untilTick(time.Unix(0, int64(c.now)), c.interval); got != c.want {
			t.Errorf("%+v: waits %v", c, got)
		}
	}
}

func TestTheAutomaticIntervalStretches(t *testing.T) {
	if intervalAt(0, 599*time.Second) != time.Second || intervalAt(0, 600*time.Second) != 5*time.Second || intervalAt(time.Minute, 0) != time.Minute {
		t.Error("want 1 s for ten minutes and then 5 s, unless one is chosen")
	}
}

func TestNoRankIsFlushedLaterThanTwoSeconds(t *testing.T) {
	slots := map[time.Duration]bool{}
	for rank := range 900 {
		slots[stagger(&rank)] = true
		if wait := max(stagger(&rank), flushEvery); wait >= time.Second {
			t.Fatalf("rank %d waits %v", rank, wait)
		}
	}
	if len(slots) != 900 {
		t.Errorf("900 ranks share %d moments", len(slots))
	}
}
