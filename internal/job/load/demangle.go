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
	options := []demangle.Option{demangle.NoParams, demangle.MaxLength(maxLengthPower)}
	name := demangle.Filter(symbol, options...)
	// The logger cuts a long symbol, which is nearly always a template's. What comes before its arguments still names it.
	for i := 0; name == symbol && i < len(symbol); i++ {
		if symbol[i] == 'I' {
			if template, err := demangle.ToString(symbol[:i]+"E", options...); err == nil {
				return template + "<...>"
			}
		}
	}
	return name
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
