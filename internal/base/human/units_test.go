package human

import "testing"

func TestUnits(t *testing.T) {
	for _, c := range [][2]string{
		{Energy(90), "90 J"}, {Energy(7200), "2 Wh"}, {Energy(5.4e6), "1.5 kWh"}, {Energy(3.6e9), "1 MWh"},
		{AnyNumber(-0.12345), "-0.123"}, {AnyNumber(0), "0"}, {AnyNumber(2e-9), "2e-09"}, {AnyNumber(1e300), "1e+300"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
