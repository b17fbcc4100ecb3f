package formats

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/decimal"
)

// The values of `dates`.
const (
	dayFirst   = "day-first"
	monthFirst = "month-first"
)

var (
	// numericDate matches a date whose first two numbers are the day and the month, in either order.
	numericDate = regexp.MustCompile(`^(\d{1,2})([./-])(\d{1,2})[./-](\d{4}|\d{2})\b(.*)$`)
	ordinal     = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	dateLayouts = func() (layouts []string) {
		days := []string{
			"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
			"Jan 2 2006", "January 2 2006", "2006 Jan 2", "2006年1月2日",
		}
		for _, clock := range []string{"", "T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700", "Z07", " UTC"} {
				for _, day := range days {
					if clock != "" || zone == "" {
						layouts = append(layouts, day+clock+zone)
					}
				}
			}
		}
		return append(layouts, "2006-01", "Jan 2006", "January 2006", "2006 Jan")
	}()
	errDateOrder = errors.New("could have the day or the month first")
)

// timeParser reads a column of times: all numbers, which stay as they are, or all dates, which become seconds.
type timeParser struct {
	dated  bool
	order  string
	layout string // the last that fitted
}

// newTimeParser looks at the first values of a column. order may be empty.
func newTimeParser(first values, order string) *timeParser {
	c := &timeParser{dated: slices.ContainsFunc(first, isDate), order: order}
	for _, value := range first {
		if m := numericDate.FindStringSubmatch(value); m != nil && c.order == "" {
			switch a, b := atoi(m[1]), atoi(m[3]); {
			case a > 12 || m[2] == "." && b <= 12:
				c.order = dayFirst
			case b > 12:
				c.order = monthFirst
			}
		}
	}
	return c
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func isDate(text string) bool {
	if len(text) > 40 || !hasDigit(text) || !strings.ContainsAny(text, "-/. 年") || isNumber(text) {
		return false
	}
	if numericDate.MatchString(text) {
		return true
	}
	_, err := new(timeParser).date(text)
	return err == nil
}

// read gives NaN for a missing time.
func (c *timeParser) read(text string) (float64, error) {
	if isNoValue(text) {
		return math.NaN(), nil
	}
	var value float64
	var err error
	if c.dated {
		value, err = c.date(text)
	} else {
		value, err = decimal.Parse(text)
		if err != nil || math.IsInf(value, 0) {
			err = errors.New("is not a number as the first times are, nor are they dates such as 2020-03-31; correct it")
		}
	}
	if err != nil {
		return 0, fmt.Errorf("the time %.40q %w", text, err)
	}
	return value, nil
}

// askTime is the error of a time that could not be read.
func (f *File) askTime(line int, err error) error {
	if errors.Is(err, errDateOrder) {
		return f.Ask(line, err.Error()+"; set `dates`", advice.If("the day comes first").Set("dates", dayFirst),
			advice.If("the month comes first").Set("dates", monthFirst))
	}
	return f.Ask(line, err.Error(), advice.If("the edges need no times").Set("columns.time", noColumn))
}

func (c *timeParser) date(text string) (float64, error) {
	if t, err := time.Parse(c.layout, text); err == nil {
		return seconds(t), nil
	}
	text = strings.ReplaceAll(ordinal.ReplaceAllString(text, "$1"), ", ", " ")
	if len(text) == len("2006") && isInteger(text) {
		text += "-1-1"
	}
	if m := numericDate.FindStringSubmatch(text); m != nil {
		day, month, year := m[1], m[3], m[4]
		if c.order == "" && atoi(day) != atoi(month) {
			return 0, errDateOrder
		}
		if c.order == monthFirst {
			day, month = month, day
		}
		if short, err := time.Parse("06", year); err == nil {
			year = short.Format("2006")
		}
		text = year + "-" + month + "-" + day + m[5]
	}
	for _, layout := range append([]string{c.layout}, dateLayouts...) {
		if t, err := time.Parse(layout, text); err == nil {
			c.layout = layout
			return seconds(t), nil
		}
	}
	return 0, errors.New("is not a date such as 2020-03-31, or not in the order of the other dates; correct it")
}

func seconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }
