// Package query parses a request for part of a job's series. The flags of "jobsum tail" and the
// parameters of the JSON API share it.
package query

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/series"
)

const (
	shortestBucket = 100 * time.Millisecond
	latestSec      = 1e11
)

// Text is a query as it was typed. What is empty was not given.
type Text struct{ Bucket, After, Before, Limit string }

// A Query chooses buckets.
type Query struct {
	series.Options
	Limit int // 0 for all
}

// Parse parses a query. Each error begins with the name of the invalid part.
func (t Text) Parse(now time.Time) (q Query, err error) {
	if q.Bucket, err = parseBucket(t.Bucket); err != nil {
		return q, fmt.Errorf("bucket %q: %w", t.Bucket, err)
	}
	if q.After, err = parseTime(t.After, now); err != nil {
		return q, fmt.Errorf("after %q: %w", t.After, err)
	}
	if q.Before, err = parseTime(t.Before, now); err != nil {
		return q, fmt.Errorf("before %q: %w", t.Before, err)
	}
	if !q.Before.IsZero() && q.Before.Before(q.After) {
		return q, fmt.Errorf("before %q is earlier than the start that was asked for, %q", t.Before, t.After)
	}
	if t.Limit != "" {
		if q.Limit, err = strconv.Atoi(t.Limit); err != nil || q.Limit < 0 {
			return q, fmt.Errorf("limit %q: not a number of buckets; write one such as 100", t.Limit)
		}
	}
	return q, nil
}

// Limited ends buckets at the query's limit, without waiting for one more.
func (q Query) Limited(buckets iter.Seq[series.Bucket]) iter.Seq[series.Bucket] {
	return func(yield func(series.Bucket) bool) {
		count := 0
		for bucket := range buckets {
			if count++; !yield(bucket) || count == q.Limit {
				return
			}
		}
	}
}

func parseBucket(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	length, err := human.ParseInterval(text)
	if err == nil && (length < shortestBucket || length%time.Millisecond != 0) {
		err = errors.New("a bucket is 0.1 s or longer, in whole milliseconds")
	}
	return length, err
}

// parseTime also accepts any bare number as Unix seconds, because a program starts polling at 0.
func parseTime(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	switch seconds, err := strconv.ParseFloat(text, 64); {
	case err != nil:
	case seconds > latestSec:
		return time.Time{}, errors.New("too far ahead; Unix time is in seconds here, not milliseconds")
	case seconds >= 0:
		return time.UnixMilli(int64(math.Round(seconds * 1000))), nil
	default:
		text += "s"
	}
	if moment, ok := human.ParseMoment(text, now); ok {
		return moment, nil
	}
	return time.Time{}, errors.New("not a time; write Unix seconds, a date such as 2026-03-02T09:30:00Z, or -10m for ten minutes ago")
}
