package text

import (
	"strings"
	"testing"
)

func TestNamesStayText(t *testing.T) {
	for _, c := range []struct {
		escape   func(string) string
		in, want string
	}{
		{Line, "β-lactam 'x'", "β-lactam 'x'"},
		{Line, "a\x1b[2J\n\u009b\u202e", `a\x1b[2J\n\u009b\u202e`},
		{Lines, "a\tb\r\nc", "a\tb\\r\nc"},
		{Cell, "=SUM(A1)", "'=SUM(A1)"},
		{Cell, " @x", "' @x"},
		{Cell, "-CbG-> Gene", "'-CbG-> Gene"},
		{Cell, "-0.25", "-0.25"},
		{Cell, "", ""},
		{Markdown, "<b>|[a](b)*", `&lt;b&gt;\|\[a\](b)\*`},
		{LaTeX, `\input{x} 5% a_b & [1]`, `\textbackslash{}input\{x\} 5\% a\_b \& {[}1{]}`},
	} {
		if got := c.escape(c.in); got != c.want {
			t.Errorf("%q became %q, want %q", c.in, got, c.want)
		}
	}
}

func TestColumnsLineUpWideAndEscapedCells(t *testing.T) {
	var out strings.Builder
	if err := Columns(&out, "lr", [][]string{{"name", "n"}, {"遺伝子", "10"}, {"a\n", "2"}}); err != nil {
		t.Fatal(err)
	}
	if want := "name     n\n遺伝子  10\na\\n      2\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}
