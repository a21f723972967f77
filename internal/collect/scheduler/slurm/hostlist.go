package slurm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// expandHosts expands a Slurm host list, such as "gpu[08-10,14],rack[1-2]n[1-4]".
func expandHosts(list string) ([]string, error) {
	var hosts []string
	for rest := list; rest != ""; {
		var names []string
		var err error
		if names, rest, err = expandFirst(rest); err == nil && len(hosts)+len(names) > schema.MaxNodes {
			err = scheduler.ErrTooManyNodes
		}
		if err != nil {
			return nil, fmt.Errorf("the node list %.80q cannot be read: %w", list, err)
		}
		hosts = append(hosts, names...)
	}
	return hosts, nil
}

// expandFirst expands list up to its first comma outside brackets.
func expandFirst(list string) (names []string, rest string, err error) {
	names = []string{""}
	for list != "" && list[0] != ',' {
		var endings []string
		if list[0] == '[' {
			ranges, after, closed := strings.Cut(list[1:], "]")
			if !closed {
				return nil, "", errors.New("a bracket is not closed")
			}
			if endings, err = expandRanges(ranges); err != nil {
				return nil, "", err
			}
			list = after
		} else {
			end := strings.IndexAny(list+",", "[,")
			endings, list = []string{list[:end]}, list[end:]
		}
		if names, err = product(names, endings); err != nil {
			return nil, "", err
		}
	}
	if names[0] == "" {
		names = nil
	}
	return names, strings.TrimPrefix(list, ","), nil
}

func product(beginnings, endings []string) ([]string, error) {
	if len(beginnings)*len(endings) > schema.MaxNodes {
		return nil, scheduler.ErrTooManyNodes
	}
	var names []string
	for _, beginning := range beginnings {
		for _, ending := range endings {
			if len(beginning)+len(ending) > 255 {
				return nil, errors.New("a name is too long")
			}
			names = append(names, beginning+ending)
		}
	}
	return names, nil
}

// expandRanges keeps the padding of each range's first number.
func expandRanges(ranges string) ([]string, error) {
	var numbers []string
	for part := range strings.SplitSeq(ranges, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, last := scheduler.Count(from), scheduler.Count(to)
		if first == nil || last == nil || *last < *first || len(from) > 18 {
			return nil, fmt.Errorf("%.20q is not a range", part)
		}
		if *last-*first >= schema.MaxNodes-len(numbers) {
			return nil, scheduler.ErrTooManyNodes
		}
		for n := range *last - *first + 1 {
			numbers = append(numbers, fmt.Sprintf("%0*d", len(from), *first+n))
		}
	}
	return numbers, nil
}

// expandCounts expands "72(x2),36" to one count for each of n nodes. It returns
// zeros if the text is about another number of nodes.
func expandCounts(text string, n int) []int {
	var counts []int
	for part := range strings.SplitSeq(text, ",") {
		value, repeat, repeated := strings.Cut(strings.TrimSuffix(part, ")"), "(x")
		times := 1
		if repeated {
			times = scheduler.CountOrZero(repeat)
		}
		if times > n-len(counts) {
			return make([]int, n)
		}
		for range times {
			counts = append(counts, scheduler.CountOrZero(value))
		}
	}
	if len(counts) != n {
		return make([]int, n)
	}
	return counts
}
