// Package text keeps users' names as text in terminals, documents and spreadsheets.
package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Line makes s one line that a terminal only prints. Control characters, those that turn the
// direction of writing among them, appear as escapes such as \x1b.
func Line(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Lines is [Line] for a message of several lines. It keeps line breaks and tabs.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = Line(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

// Cell keeps a spreadsheet from reading s as a formula, by a leading apostrophe.
// Numbers such as -1.5 stay as they are.
func Cell(s string) string {
	s = Line(s)
	start := strings.TrimLeftFunc(s, unicode.IsSpace)
	if start == "" || !strings.ContainsRune("=+-@", rune(start[0])) {
		return s
	}
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		return s
	}
	return "'" + s
}

var markdown = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`, `|`, `\|`, `~`, `\~`, `$`, `\$`, `#`, `\#`,
	`&`, `&amp;`, `<`, `&lt;`, `>`, `&gt;`,
)

// Markdown escapes s for a line or a table cell of Markdown.
func Markdown(s string) string { return markdown.Replace(Line(s)) }

var latex = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`"`, `\textquotedbl{}`, "`", `\textasciigrave{}`, `--`, `-{}-{}`,
	// After the \\ that ends a row, these would start its argument.
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`,
	`±`, `$\pm$`, `×`, `$\times$`, `Δ`, `$\Delta$`,
)

// LaTeX escapes s for a line or a table cell of LaTeX.
func LaTeX(s string) string { return latex.Replace(Line(s)) }
