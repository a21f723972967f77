package request

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jobmon/jobmon/internal/job/sizing"
)

// IsRule reports whether a name can be given to Snakemake. It splits its settings at : and =, expands $, and can
// run a key that begins with ?, however the YAML is quoted.
func IsRule(name string) bool {
	return !strings.HasPrefix(name, "-") && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	})
}

// Snakemake returns a profile's config.yaml, for kinds whose names pass [IsRule]. A retry gets more memory and
// time if the jobs show that Snakemake is of version 8 or later. Otherwise it has lists of numbers, which every version takes.
func Snakemake(kinds []*sizing.Kind) string {
	asLists := !slices.ContainsFunc(kinds, func(k *sizing.Kind) bool { return k.FromSlurmExecutor })
	var threads, resources strings.Builder
	for _, k := range kinds {
		cpus, memMiB, minutes := onEachNode(k)
		if cpus > 0 && asLists {
			fmt.Fprintf(&threads, "  - \"%s=%d\"\n", k.Text, cpus)
		} else if cpus > 0 {
			fmt.Fprintf(&threads, "  %q: %d\n", k.Text, cpus)
		}
		if memMiB+minutes > 0 && !asLists {
			fmt.Fprintf(&resources, "  %q:\n", k.Text)
		}
		set := func(resource string, amount uint64) {
			if amount > 0 && asLists {
				fmt.Fprintf(&resources, "  - \"%s:%s=%d\"\n", k.Text, resource, amount)
			} else if amount > 0 {
				fmt.Fprintf(&resources, "    %s: \"attempt * %d\"\n", resource, amount)
			}
		}
		set("mem_mb", memMiB)
		set("runtime", minutes)
	}
	section := func(key, body string) string {
		if body == "" {
			return ""
		}
		return key + ":\n" + body
	}
	return section("set-threads", threads.String()) + section("set-resources", resources.String())
}
