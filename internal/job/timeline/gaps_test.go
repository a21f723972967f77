package timeline

import (
	"testing"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

func TestLostLinesMakeNoSpikeInALogWithNoMonotonicClock(t *testing.T) {
	picture := New(manifestOf(1), Want{Metrics: []metric.ID{metric.StorageRead}})
	play(picture.log(0), 0, 30, 1, func(at float64, s *schema.Sample) bool {
		s.ElapsedSec, s.NProcs, s.IOReadBytes = nil, 1, uint64(1000*at)
		return at <= 10 || at > 20
	})
	wantCells(t, picture.Node("n0").Series(metric.StorageRead), 30, flat(1000), gap(), flat(1000))
}

func TestANodeThatWasSilentForAWhileStandsOut(t *testing.T) {
	m := schema.Merged{
		PerNode:  []schema.MergedNode{{Hostname: "n0"}, {Hostname: "n1"}, {Hostname: "n2"}},
		Warnings: []schema.Warning{{Kind: schema.WarningSilent, Hostname: "n1"}},
	}
	if got := New(manifestOf(3), Want{}).Outliers(m); len(got) != 1 || got[0].Hostname != "n1" {
		t.Errorf("the outliers are %+v", got)
	}
}
