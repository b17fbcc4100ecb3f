package compare

import (
	"fmt"
	"strings"

	"github.com/linklab/linklab/internal/text"
)

func each(cells []string, change func(string) string) []string {
	changed := make([]string, len(cells))
	for i, cell := range cells {
		changed[i] = change(cell)
	}
	return changed
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

type plain struct{ *strings.Builder }

func (p plain) heading(s string) { p.WriteString(text.Line(s) + "\n") }

func (p plain) lines(lines []string) {
	for _, line := range lines {
		p.WriteString(strings.ReplaceAll(text.Lines(strings.TrimSpace(line)), "\n", "\n  ") + "\n")
	}
	p.WriteString("\n")
}

func (p plain) table(caption []string, t Table) {
	if len(caption) > 0 {
		p.WriteString(strings.Join(each(caption, text.Line), "\n") + "\n\n")
	}
	marked := func(mark string, cells []string) []string {
		return append([]string{fmt.Sprintf("%-2s%s", mark, cells[0])}, cells[1:]...)
	}
	rows := [][]string{marked("", t.Header)}
	for _, row := range t.Rows {
		rows = append(rows, marked(row.Verdict.Mark(), row.Cells))
	}
	_ = text.Columns(p, t.Align, rows)
	p.WriteString("\n")
}

func (p plain) benchmark(b *Benchmark, notes []string) { writeBenchmark(p, b, notes) }

func writeBenchmark(out style, b *Benchmark, notes []string) {
	out.table([]string{b.Caption()}, b.Table())
	out.lines(b.Legend(Best.Mark()))
	if len(notes) > 0 {
		out.lines(notes)
	}
}

type markdown struct{ *strings.Builder }

func (m markdown) heading(s string) { m.WriteString("### " + text.Markdown(s) + "\n\n") }

func (m markdown) lines(lines []string) {
	for _, line := range lines {
		m.WriteString("- " + text.Markdown(oneLine(line)) + "\n")
	}
	m.WriteString("\n")
}

func (m markdown) table(caption []string, t Table) {
	if len(caption) > 0 {
		m.WriteString(text.Markdown(strings.Join(caption, "; ")) + "\n\n")
	}
	line := func(cells []string) { m.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	line(each(t.Header, text.Markdown))
	line(each(strings.Split(t.Align, ""), strings.NewReplacer("l", ":--", "r", "--:").Replace))
	for _, row := range t.Rows {
		cells := each(row.Cells, text.Markdown)
		for i, cell := range cells {
			if row.IsStrong(i) {
				value, rest, _ := strings.Cut(cell, " ")
				cells[i] = "**" + value + "** " + rest
			}
		}
		if row.Verdict == Best {
			cells[0] = "**" + cells[0] + "**"
		}
		if mark := row.Verdict.Mark(); mark != "" {
			cells[0] += " " + text.Markdown(mark)
		}
		line(cells)
	}
	m.WriteString("\n")
}

func (m markdown) benchmark(b *Benchmark, notes []string) { writeBenchmark(m, b, notes) }

// latex writes a fragment that needs no package.
type latex struct{ *strings.Builder }

func (l latex) heading(s string) { l.WriteString(`\paragraph{` + text.LaTeX(s) + "}\n\n") }

func (l latex) lines(lines []string) {
	escaped := each(each(lines, oneLine), text.LaTeX)
	l.WriteString(`{\noindent\footnotesize ` + strings.Join(escaped, "\\\\\n") + "\\par}\n\n")
}

func (l latex) table(caption []string, t Table) {
	line := func(cells []string) { l.WriteString(strings.Join(cells, " & ") + " \\\\\n") }
	if len(caption) > 0 {
		l.WriteString(text.LaTeX(strings.Join(caption, "; ")) + "\n\n")
	}
	l.WriteString("\\begin{center}\n\\begin{tabular}{" + t.Align + "}\n\\hline\n")
	line(each(t.Header, text.LaTeX))
	l.WriteString("\\hline\n")
	for _, row := range t.Rows {
		cells := each(row.Cells, text.LaTeX)
		if row.Verdict == Best {
			cells[0] = `\textbf{` + cells[0] + `}`
		}
		if mark := row.Verdict.Mark(); mark != "" {
			cells[0] += " " + text.LaTeX(mark)
		}
		line(cells)
	}
	l.WriteString("\\hline\n\\end{tabular}\n\\end{center}\n\n")
}
