package report

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/linklab/linklab/orchestrator/record"
)

// Figure is a plot of the report as files.
type Figure struct {
	// Name differs from all others, and is safe in a path.
	Name string
	SVG  string
	// Data has a header, and a row for each point, cell or path.
	Data [][]string
}

// Figures gives the plots of a run's report, in its order.
func Figures(r *record.Record) (all []Figure, err error) {
	p, err := pageOf(r)
	if err != nil {
		return nil, err
	}
	uses := map[string]int{}
	for _, c := range p.Chapters {
		for _, part := range c.Blocks {
			for _, f := range part.allFigures() {
				name := fileName(c.ID, strings.TrimPrefix(part.Title, "dataset = "), f.Title)
				if uses[name]++; uses[name] > 1 {
					name += "_" + strconv.Itoa(uses[name])
				}
				all = append(all, Figure{name, f.standalone(), f.data})
			}
		}
	}
	return all, nil
}

func (b block) allFigures() []figure {
	figures := slices.Clone(b.Figures)
	for _, p := range b.Predictions {
		if p.Drawing != nil {
			figures = append(figures, *p.Drawing)
		}
	}
	return figures
}

// fileName joins the letters and digits of some titles with hyphens.
func fileName(titles ...string) string {
	const mostBytes = 160
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	name := strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(titles, " ")), isOther), "-")
	return strings.ToValidUTF8(name[:min(len(name), mostBytes)], "")
}
