package scrape

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Parsing takes tens of times the text's size in memory, so less is parsed than is read.
const (
	maxBodyBytes   = 32 << 20
	maxParsedBytes = 2 << 20
	maxParsedLines = 20_000
	maxLineBytes   = 64 << 10
)

// lineFilter collects the lines that are worth parsing. It also repairs input that a Prometheus server
// accepts and expfmt does not: CRLF, a missing last newline, and TYPE lines that are repeated, late or
// in the OpenMetrics form.
type lineFilter struct {
	filter  filter
	samples bytes.Buffer
	types   map[string]string // by family
	names   map[string]bool   // of the samples; true if one has a bucket's label
	bytes   int
	lines   int

	lastName string // lines of one name come together
	wanted   bool
}

// filterLines returns the part of an exposition that f may match.
func filterLines(body io.Reader, f filter) (io.Reader, error) {
	s := lineFilter{filter: f, types: map[string]string{}, names: map[string]bool{}, wanted: true}
	limited := &io.LimitedReader{R: body, N: maxBodyBytes + 1}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		if s.add(bytes.TrimSpace(lines.Bytes())); s.bytes > maxParsedBytes || s.lines > maxParsedLines {
			return nil, fmt.Errorf("has over %d lines or %d MiB of metrics; choose some with --scrape-match", maxParsedLines, maxParsedBytes>>20)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("has a line of over %d KiB; check the URL", maxLineBytes>>10)
	case err != nil:
		return nil, err
	case limited.N == 0:
		return nil, fmt.Errorf("sends over %d MiB; check the URL", maxBodyBytes>>20)
	}
	return io.MultiReader(s.typeLines(), &s.samples), nil
}

func (s *lineFilter) add(line []byte) {
	if len(line) == 0 {
		return
	}
	if line[0] == '#' {
		s.addComment(line)
		return
	}
	name := sampleName(line)
	if string(name) != s.lastName {
		s.lastName = string(name)
		s.wanted = s.wants(s.lastName)
	}
	if s.wanted {
		s.names[s.lastName] = s.names[s.lastName] || bytes.Contains(line, []byte(`le="+Inf"`))
		s.samples.Write(line)
		s.samples.WriteByte('\n')
		s.bytes, s.lines = s.bytes+len(line), s.lines+1
	}
}

func (s *lineFilter) addComment(line []byte) {
	words := strings.Fields(string(line[1:]))
	if len(words) != 3 || words[0] != "TYPE" {
		return
	}
	name, kind := strings.Trim(words[1], `"`), strings.ToLower(words[2])
	if slices.Contains([]string{"counter", "gauge", "histogram", "summary", "gaugehistogram"}, kind) && s.wants(name) {
		s.types[name] = cmp.Or(s.types[name], kind)
		s.bytes += len(line)
	}
}

// wants keeps a name when in doubt, because its type may not be known yet.
func (s *lineFilter) wants(name string) bool {
	family, _ := splitPart(name)
	return name == "" || s.filter.matchesHistogram(name) || s.filter.matchesHistogram(family)
}

// sampleName returns the name of a line's metric, which is quoted within the braces if it is not plain.
func sampleName(line []byte) []byte {
	if quoted, found := bytes.CutPrefix(line, []byte(`{"`)); found {
		name, _, _ := bytes.Cut(quoted, []byte(`"`))
		return name
	}
	if end := bytes.IndexAny(line, "{ \t"); end >= 0 {
		return line[:end]
	}
	return line
}

// typeLines returns a TYPE line for each family. A missing type is inferred from the family's _bucket,
// _count and _sum lines.
func (s *lineFilter) typeLines() io.Reader {
	for name := range s.names {
		family, part := splitPart(name)
		_, hasSum := s.names[family+"_sum"]
		if part != "_count" || s.types[family] != "" || s.types[name] != "" {
			continue
		}
		if s.names[family+"_bucket"] {
			s.types[family] = "histogram"
		} else if hasSum {
			s.types[family] = "summary"
		}
	}
	var text bytes.Buffer
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(s.types))) { // x_count before x, or it is taken for a part
		fmt.Fprintf(&text, "# TYPE %s %s\n", strconv.Quote(name), s.types[name])
	}
	return &text
}

func parse(text io.Reader) (families map[string]*dto.MetricFamily, err error) {
	defer func() { // expfmt panics on some malformed lines
		if recover() != nil {
			families, err = nil, errors.New("does not send Prometheus text; check the URL")
		}
	}()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err = parser.TextToMetricFamilies(text)
	if parseErr, ok := errors.AsType[expfmt.ParseError](err); ok {
		// Its line numbers are not the endpoint's, and what it quotes may change or be secret.
		cause, _, _ := strings.Cut(parseErr.Msg, `"`)
		cause, _, _ = strings.Cut(cause, ", ")
		return nil, fmt.Errorf("does not send Prometheus text (%s); check the URL", strings.TrimRight(cause, " '"))
	}
	return families, err
}
