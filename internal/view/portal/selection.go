package portal

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/schema"
)

const (
	rowsOnAPage   = 100
	groupsOnAPage = 6
	// MostPeriods is enough for two months by the day.
	MostPeriods = 62
)

// A Selection is a view of the list, as a URL holds it. The pages and the API take the same parameters.
type Selection struct {
	// Query has the parameters that were given and are known. The token is not one.
	Query url.Values

	filter                history.Filter
	order                 history.Order
	reverse, folded       bool
	by                    string
	offset, limit, groups int
}

func filterNames() []string {
	return strings.Fields("search user project queue name outcome state since until array")
}

// Select parses a query. Unless that says otherwise, an array is one row if folded is true.
func Select(query url.Values, folded bool, now time.Time) (Selection, error) {
	s := Selection{Query: url.Values{}, order: history.Orders()[0], folded: folded, by: "user", limit: rowsOnAPage, groups: groupsOnAPage}
	for _, key := range append(filterNames(), "sort", "reverse", "arrays", "open", "by", "groups", "offset", "limit") {
		for _, text := range query[key] {
			if key != "name" {
				text = strings.TrimSpace(text)
			}
			if text == "" { // as a form sends it
				continue
			}
			if err := s.set(key, text, now); err != nil {
				return s, fmt.Errorf("%s %q: %w", key, text, err)
			}
			s.Query.Add(key, text)
		}
	}
	if s.filter.Array != "" && !s.Query.Has("sort") {
		s.order, _ = history.OrderNamed("id")
	}
	return s, nil
}

func (s *Selection) set(key, text string, now time.Time) (err error) {
	switch key {
	case "sort":
		return s.setOrder(text)
	case "reverse":
		if s.reverse, err = strconv.ParseBool(text); err != nil {
			return errors.New("write true or false")
		}
	case "arrays":
		s.folded = text == "folded"
		return oneOf(text, "folded", "tasks")
	case "by":
		s.by = text
		return oneOf(text, history.Groupings()...)
	case "open":
	case "groups":
		s.groups, err = number(text, "groups")
	case "offset":
		s.offset, err = number(text, "jobs")
	case "limit":
		s.limit, err = number(text, "jobs")
	default:
		return s.filter.Set(key, text, now)
	}
	return err
}

func (s *Selection) setOrder(text string) error {
	var names []string
	for _, s.order = range append(history.Orders(), history.ByAdvice()) {
		if names = append(names, s.order.Names[0]); slices.Contains(s.order.Names, text) {
			return nil
		}
	}
	return oneOf(text, names...)
}

func oneOf(text string, choices ...string) error {
	if slices.Contains(choices, text) {
		return nil
	}
	return errors.New("write one of " + strings.Join(choices, ", "))
}

func number(text, of string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, errors.New("not a number of " + of)
	}
	return int(n), nil
}

// with returns a query with some keys set, from its first row. An empty value takes its key out.
func with(query url.Values, pairs ...string) url.Values {
	changed := url.Values{}
	maps.Copy(changed, query)
	changed.Del("offset")
	for pair := range slices.Chunk(pairs, 2) {
		if changed.Set(pair[0], pair[1]); pair[1] == "" {
			changed.Del(pair[0])
		}
	}
	return changed
}

// Rows returns those of rows that pass the filters.
func (s Selection) Rows(rows []*history.Row) []*history.Row {
	const rowsAtOnce = 4096
	return slices.Concat(slices.Collect(parallel.Map(slices.Chunk(rows, rowsAtOnce), 4, s.filter.Select))...)
}

// Page returns the rows of one page, and how many all pages have. With no order asked for, active jobs come first.
func (s Selection) Page(rows []*history.Row) (page []*history.Row, total int) {
	if s.folded && s.filter.Array == "" {
		rows = history.FoldArrays(rows)
	}
	total = len(rows)
	end := min(s.offset+cmp.Or(s.limit, total), total)
	if !s.Query.Has("sort") && !s.reverse && s.filter.Array == "" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(r *history.Row) bool {
			first := isActive(r)
			if first {
				page = append(page, r)
			}
			return first
		})
	}
	page = append(page, s.order.First(rows, s.reverse, end)...)
	return page[min(s.offset, end):end], total
}

// active returns the active jobs among rows that are in the index's order, which has them first.
func active(rows []*history.Row) []*history.Row {
	return rows[:sort.Search(len(rows), func(i int) bool { return !isActive(rows[i]) })]
}

func isActive(r *history.Row) bool {
	if r.Source == nil { // an array
		return r.Outcomes[schema.OutcomeRunning] > 0
	}
	return r.Source.Live != nil
}

// Usage adds rows up by the selection's grouping.
func (s Selection) Usage(rows []*history.Row) *history.Usage {
	usage := &history.Usage{By: s.by}
	for _, r := range rows {
		usage.Add(r)
	}
	return usage
}
