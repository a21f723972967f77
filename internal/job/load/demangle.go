package load

import (
	"cmp"
	"slices"

	"github.com/ianlancetaylor/demangle"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// FunctionName turns a C++ or Rust symbol into its name, without parameters. Any other symbol is its own name.
func FunctionName(symbol string) string {
	const maxLengthPower = 9 // a short symbol can stand for a huge name
	return demangle.Filter(symbol, demangle.NoParams, demangle.MaxLength(maxLengthPower))
}

// nameFunctions demangles a profile, and adds up the overloads that then share a name.
func nameFunctions(p *schema.Profile) {
	if p == nil {
		return
	}
	named := []schema.ProfileFunction{}
	for _, f := range p.Functions {
		f.Name = FunctionName(f.Name)
		i := slices.IndexFunc(named, func(g schema.ProfileFunction) bool { return g.Name == f.Name && g.File == f.File && g.Kind == f.Kind })
		if i < 0 {
			named = append(named, f)
		} else {
			named[i].CPUPct = metric.Round(named[i].CPUPct+f.CPUPct, 2)
		}
	}
	slices.SortStableFunc(named, func(a, b schema.ProfileFunction) int { return cmp.Compare(b.CPUPct, a.CPUPct) })
	p.Functions = named
}
