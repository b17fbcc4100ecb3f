package report

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/linklab/linklab/internal/text"
)

// figure is a drawing that the page shows and can save.
type figure struct {
	Title         string
	SVG           template.HTML
	width, height vg.Length
	// data has a header, and a row for each thing that is drawn.
	data [][]string
}

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// Drawings are in the light theme, as they are saved. The style sheet knows these four colours by
// their values, and swaps them in the dark theme.
var (
	ink   = rgb(0x1f2933)
	muted = rgb(0x5f6b7a)
	rule  = rgb(0xe1e5ea)
	panel = rgb(0xeef2f6)
)

// grey is for what stands back: the baseline, and pruned trials.
var grey = rgb(0x87919e)

// hues stand apart on light and dark, and for most who are colour-blind.
var hues = []color.Color{
	rgb(0x2b7fd4), rgb(0xe0761a), rgb(0x14a07a), rgb(0xc45ba5), rgb(0xb89b00), rgb(0x8a6be0), rgb(0xd9484f),
}

const (
	textSize   = 11
	lineHeight = 15
)

func lettering(c color.Color, size vg.Length) draw.TextStyle {
	return draw.TextStyle{
		Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// fit makes a name one line no wider than width. It cuts the middle, since names often differ at the end.
func fit(name string, style draw.TextStyle, width vg.Length) string {
	const longest = 120
	name = text.Line(name)
	letters := []rune(name)
	for keep := min(len(letters)-1, longest); keep > 1 && (len(name) > 4*longest || style.Width(name) > width); keep-- {
		name = string(letters[:keep-keep/3]) + "…" + string(letters[len(letters)-keep/3:])
	}
	return name
}

// compact drops what vgsvg repeats for each label, which would be a third of the page.
var compact = strings.NewReplacer(
	"font-family:Liberation Sans;", "", "font-variant:normal;", "", "font-weight:normal;", "", "font-style:normal;", "",
	"\n\t", " ",
)

// paint draws a figure. vgsvg escapes all text.
func paint(title string, data [][]string, width, height vg.Length, content func(draw.Canvas)) figure {
	canvas := vgsvg.New(width, height)
	content(draw.New(canvas))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out)
	_, body, _ := strings.Cut(out.String(), "<g ")
	svg := fmt.Sprintf(`<svg viewBox="0 0 %g %g" role="img" aria-label="%s" `+
		`font-family="Liberation Sans, Arial, Helvetica, sans-serif"><g %s`,
		width, height, html.EscapeString(text.Line(title)), compact.Replace(body))
	return figure{Title: title, SVG: template.HTML(svg), width: width, height: height, data: data}
}
