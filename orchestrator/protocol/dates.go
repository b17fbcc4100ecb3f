package protocol

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Moment is a date, or a number like those in the data's column of times. It keeps whatever the spec held.
type Moment string

// UnmarshalJSON takes a string or a number.
func (m *Moment) UnmarshalJSON(data []byte) error { return unmarshalText(data, (*string)(m)) }

// JSONSchema describes a moment.
func (Moment) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Extras: ofTypes("string", "number"), Examples: []any{"2020-03-31", 2020}}
}

// date is the first second of the moment, in UTC unless it has a zone.
func (m Moment) date() (seconds float64, ok bool) {
	for _, layout := range []string{
		"2006", "2006-1", "2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05", "2006-1-2 15:04:05", time.RFC3339,
	} {
		if t, err := time.Parse(layout, string(m)); err == nil {
			return float64(t.Unix()) + float64(t.Nanosecond())/1e9, true
		}
	}
	return 0, false
}

func (m Moment) number() (value float64, ok bool) {
	value, err := strconv.ParseFloat(string(m), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

// in is the moment on the scale of a dataset's times, if it is of their kind.
func (m Moment) in(d *datasets.Dataset) (value float64, ok bool) {
	if d.Dated {
		return m.date()
	}
	return m.number()
}

// spellTime writes one of a dataset's times as a spec would.
func spellTime(d *datasets.Dataset, value float64) string {
	if d.Dated {
		return time.Unix(int64(value), 0).UTC().Format(time.DateOnly)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (s Split) validateMoments(m *mistakes) {
	check := func(key string, moment Moment) {
		_, isDate := moment.date()
		_, isNumber := moment.number()
		m.when(moment != "" && s.Kind != Time, key, "only a time split has this key: set split.kind: time")
		m.when(moment != "" && !isDate && !isNumber, key, "%q is neither a date such as 2020-03-31 nor a number", moment)
	}
	check("split.valid_from", s.ValidFrom)
	check("split.test_from", s.TestFrom)
	m.when(s.ValidFrom != "" && s.TestFrom == "", "split.valid_from", "give split.test_from too, at which validation ends")
	m.when(s.TestFrom != "" && s.Test != Default().Split.Test, "split.test",
		"split.test_from settles the test: remove one of the two keys")
	m.when(s.ValidFrom != "" && s.Valid != Default().Split.Valid, "split.valid",
		"split.valid_from settles the validation: remove one of the two keys")
}

func (s Split) checkMoments(m *mistakes, d *datasets.Dataset) {
	if d.Times == nil {
		return
	}
	advice := "numbers: give one like them, such as "
	if d.Dated {
		advice = "dates: give one such as "
	}
	value := func(key string, moment Moment) float64 {
		value, ok := moment.in(d)
		if moment != "" && !ok {
			m.when(true, key, "%s does not fit the data's times, which are %s", moment, advice+spellTime(d, latestTime(d)))
			return math.NaN()
		}
		return value
	}
	valid, test := value("split.valid_from", s.ValidFrom), value("split.test_from", s.TestFrom)
	m.when(s.ValidFrom != "" && valid > test, "split.valid_from", "%s is later than split.test_from: exchange the two",
		s.ValidFrom)
}

func latestTime(d *datasets.Dataset) float64 {
	latest := math.Inf(-1)
	for _, t := range d.Times {
		if t != graph.Undated {
			latest = max(latest, t)
		}
	}
	return latest
}

// statedPeriods are those of `split.test_from`, and of `split.valid_from` or else of about so many positives.
func (b *foldBuilder) statedPeriods(times []float64, valid int) (*periods, error) {
	s := b.config.Split
	test, _ := s.TestFrom.in(b.Dataset)
	p, first := &periods{test, test}, "split.test_from"
	if s.ValidFrom != "" {
		p.valid, _ = s.ValidFrom.in(b.Dataset)
		first = "split.valid_from"
	}
	span := fmt.Sprintf("the positives date from %s to %s", spellTime(b.Dataset, times[0]),
		spellTime(b.Dataset, times[len(times)-1]))
	switch {
	case test > times[len(times)-1]:
		return nil, atKey("split.test_from", "%s, so none is left to test: give an earlier time", span)
	case p.valid <= times[0]:
		return nil, atKey(first, "%s, so none is left to train on: give a later time", span)
	}
	earlier := filter(times, func(t float64) bool { return t < test })
	if starts := momentsOf(earlier); s.ValidFrom == "" && valid > 0 && len(starts) > 0 {
		p.valid = earlier[closest(starts, len(earlier)-valid)]
	}
	return p, nil
}
