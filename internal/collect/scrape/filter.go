package scrape

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// filter is a list of name patterns. An empty one matches every name.
type filter []string

func newFilter(patterns []string) (filter, error) {
	var f filter
	for _, pattern := range patterns {
		if strings.ContainsAny(pattern, `?[]\^$|(){}+`) || strings.Contains(pattern, ".*") {
			return nil, fmt.Errorf("%q is not a pattern of names; only * is special, as in vllm:*", pattern)
		}
		if pattern = strings.TrimSpace(pattern); pattern != "" {
			f = append(f, pattern)
		}
	}
	return f, nil
}

func (f filter) matches(name string) bool {
	return len(f) == 0 || slices.ContainsFunc(f, func(pattern string) bool {
		// A slash means nothing in a name, though it does to path.Match.
		matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\n"), strings.ReplaceAll(name, "/", "\n"))
		return matched
	})
}

// matchesHistogram takes a histogram whole if any of its parts is asked for.
func (f filter) matchesHistogram(name string) bool {
	return f.matches(name) || f.matches(name+"_count") || f.matches(name+"_sum") || f.matches(name+"_bucket")
}

// splitPart splits "latency_sum" into "latency" and "_sum".
func splitPart(name string) (family, part string) {
	for _, part := range [...]string{"_bucket", "_count", "_sum"} {
		if family, found := strings.CutSuffix(name, part); found && family != "" {
			return family, part
		}
	}
	return name, ""
}
