package compare

import (
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/linklab/linklab/internal/text"
)

// widestBlock is the width in letters from which a table goes on below. It is a fifth more than a page has room for.
const widestBlock = 96

// benchmark writes a float with its caption. The notes, which are not for a paper's readers, become comments.
func (l latex) benchmark(b *Benchmark, notes []string) {
	for _, note := range notes {
		l.WriteString("% " + text.Line(oneLine(note)) + "\n")
	}
	caption := strings.Join(append([]string{b.Caption()}, b.Legend("Bold")...), " ")
	label := "tab:benchmark-" + b.Metric() + "-" + Setting(b.Condition)
	label = strings.Join(strings.FieldsFunc(label, isNoLabelLetter), "-")
	l.WriteString("\\begin{table*}[tp]\n\\caption{" + text.LaTeX(caption) + "}\n\\label{" + label + "}\n")
	l.WriteString("\\centering\\footnotesize\\setlength{\\tabcolsep}{4pt}\\renewcommand{\\arraystretch}{1.35}\n")
	for _, block := range blocksOf(b) {
		l.WriteString("\\medskip\n\\sbox0{")
		l.tabular(b, block)
		l.WriteString("}\n\\ifdim\\wd0>\\linewidth\\ifdefined\\resizebox")
		l.WriteString("\\sbox0{\\resizebox{\\linewidth}{!}{\\usebox0}}\\fi\\fi\n\\makebox[\\linewidth]{\\usebox0}\\par\n")
	}
	l.WriteString("\\end{table*}\n\n")
}

func isNoLabelLetter(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789:", r)
}

// blocksOf deals the columns evenly into as few blocks as fit the page.
func blocksOf(b *Benchmark) [][]gridColumn {
	names := 0
	for _, row := range b.Methods {
		names = max(names, runewidth.StringWidth(row.Method))
	}
	tooWide := func(block []gridColumn) bool {
		width := names
		for _, column := range block {
			width += column.width()
		}
		return width > widestBlock && len(block) > 1
	}
	columns := b.grid()
	for count := 1; ; count++ {
		blocks := slices.Collect(slices.Chunk(columns, (len(columns)+count-1)/count))
		if !slices.ContainsFunc(blocks, tooWide) {
			return blocks
		}
	}
}

// width is in letters, with the gap to the next column. An interval is set smaller.
func (c gridColumn) width() int {
	width := runewidth.StringWidth(c.header)
	for _, cell := range c.cells {
		width = max(width, len(cell.value)+len(cell.margin)*2/3)
	}
	return width + 1
}

func (l latex) tabular(b *Benchmark, columns []gridColumn) {
	line := func(first string, cell func(gridColumn) string) {
		l.WriteString(text.LaTeX(first))
		for _, column := range columns {
			l.WriteString(" & " + cell(column))
		}
		l.WriteString(" \\\\\n")
	}
	l.WriteString("\\begin{tabular}{" + strings.Repeat("l", 1+len(columns)) + "}\n\\hline\n")
	line("method", func(c gridColumn) string { return text.LaTeX(c.header) })
	if slices.ContainsFunc(columns, func(c gridColumn) bool { return c.metric != "" }) {
		line("", func(c gridColumn) string { return text.LaTeX(MetricTitle(c.metric)) })
	}
	l.WriteString("\\hline\n")
	for i, row := range b.Methods {
		line(row.Method, func(c gridColumn) string { return c.cells[i].latex() })
	}
	l.WriteString("\\hline\n\\end{tabular}")
}

// latex sets the interval below the marks, so that they take little room.
func (p cellParts) latex() string {
	value := text.LaTeX(p.value)
	switch {
	case p.value == Missing:
		value = "--"
	case strings.HasPrefix(value, "-"):
		value = "$-$" + value[1:]
	}
	if p.best {
		value = `\textbf{` + value + `}`
	}
	if p.margin == "" && p.marks == "" {
		return value
	}
	inMath := strings.NewReplacer("±0.", `\pm.`, "±", `\pm`, "↑", `\uparrow`, "↓", `\downarrow`, "~", `\sim`,
		edgeMark, `\dagger`, scoreFilesMark, `\ddagger`, unfinishedMark, `\ldots`)
	return value + "$_{" + inMath.Replace(p.margin) + "}^{" + inMath.Replace(p.marks) + "}$"
}
