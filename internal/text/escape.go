// Package text keeps users' names as text in terminals, documents and spreadsheets.
package text

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Line makes s one line that a terminal only prints. Control characters, those that turn the
// direction of writing among them, appear as escapes such as \x1b.
func Line(s string) string {
	if isPlain(s) {
		return s
	}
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

// isPlain reports whether s is printable ASCII, as most cells of a long table are.
func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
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

var latex = strings.NewReplacer(append(mathSigns(),
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `$\sim$`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	"`", `\textasciigrave{}`, `--`, `-{}-{}`,
	// Without a package, only the typewriter font has a straight quote.
	`"`, `\texttt{\char34}`,
	// After the \\ that ends a row, these would start its argument.
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`,
)...)

// mathSigns pairs the signs that pdfLaTeX has only in formulas with their commands.
func mathSigns() (pairs []string) {
	signs := strings.Fields(`χ² chi^2 ± pm × times ↑ uparrow ↓ downarrow † dagger ‡ ddagger
		≤ leq ≥ geq ≈ approx ∞ infty
		α alpha β beta γ gamma δ delta ε epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu ξ xi π pi
		ρ rho σ sigma τ tau υ upsilon φ phi χ chi ψ psi ω omega
		Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega`)
	for pair := range slices.Chunk(signs, 2) {
		pairs = append(pairs, pair[0], `$\`+pair[1]+`$`)
	}
	return pairs
}

// LaTeX escapes s for a line or a table cell of LaTeX.
func LaTeX(s string) string { return latex.Replace(Line(s)) }
