package report

import (
	"fmt"
	"html"
	"html/template"
	"image/color"
	"regexp"
	"strconv"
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
	Title string
	// heading is the title of the saved drawing.
	heading       string
	body          string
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

// compact drops what vgsvg repeats for each label, which would be a third of the page.
var compact = strings.NewReplacer(
	"font-family:Liberation Sans;", "", "font-variant:normal;", "", "font-weight:normal;", "", "font-style:normal;", "",
	"\n\t", " ",
)

var longLabel = regexp.MustCompile(`(font-size:([\d.]+)px[^">]*")>([^<]{10,})</text>`)

// pinWidths keeps long labels as wide as they were laid out, for a reader whose fonts are wider.
func pinWidths(svg string) string {
	return longLabel.ReplaceAllStringFunc(svg, func(label string) string {
		parts := longLabel.FindStringSubmatch(label)
		size, _ := strconv.ParseFloat(parts[2], 64) // vgsvg wrote it
		return parts[1] + pinnedWidth(html.UnescapeString(parts[3]), vg.Length(size)) + ">" + parts[3] + "</text>"
	})
}

func pinnedWidth(words string, size vg.Length) string {
	// The font that measures has no other scripts.
	if strings.ContainsFunc(words, func(r rune) bool { return r > '\u04ff' && string(r) != ellipsis }) {
		return ""
	}
	return fmt.Sprintf(` textLength="%.0f" lengthAdjust="spacingAndGlyphs"`, lettering(ink, size).Width(words))
}

// paint draws a figure. vgsvg escapes all text.
func paint(title string, data [][]string, width, height vg.Length, content func(draw.Canvas)) figure {
	canvas := vgsvg.New(width, height)
	content(draw.New(canvas))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out)
	_, body, _ := strings.Cut(out.String(), "<g ")
	return figure{
		Title: title, heading: title, body: "<g " + pinWidths(compact.Replace(body)),
		width: width, height: height, data: data,
	}
}

// SVG is the drawing within the page. Its heading lies above its box, and saving it takes the box of data-saved.
func (f figure) SVG() template.HTML {
	heading, box := f.drawHeading()
	return f.svg(fmt.Sprintf(`viewBox="0 0 %g %g" data-saved="%s"`, f.width, f.height, box), heading)
}

// standalone is the drawing as a file of its own, with its heading and its size in points.
func (f figure) standalone() string {
	heading, box := f.drawHeading()
	size := strings.Fields(box)[2:]
	return string(f.svg(fmt.Sprintf(`xmlns="http://www.w3.org/2000/svg" width="%spt" height="%spt" viewBox="%s"`,
		size[0], size[1], box), heading))
}

func (f figure) svg(attributes, heading string) template.HTML {
	return template.HTML(fmt.Sprintf(`<svg %s role="img" font-family="Liberation Sans, Arial, Helvetica, sans-serif">`+
		`<title>%s</title>%s%s`, attributes, html.EscapeString(text.Line(f.heading)), heading, f.body))
}

// drawHeading gives the heading as SVG, and the box that holds it and the drawing.
func (f figure) drawHeading() (svg, box string) {
	const size, mostLines = textSize + 1, 4
	lines := []string{text.Line(f.heading)}
	if style := lettering(ink, size); style.Width(lines[0]) > f.width-2*margin {
		lines = wrap(f.heading, style, f.width-2*margin, mostLines)
	}
	for i, line := range lines {
		svg += fmt.Sprintf(`<text class="heading" x="%d" y="%d" font-size="%d" fill="#1F2933"%s>%s</text>`,
			margin, -lineHeight*(len(lines)-1-i)-margin/2, size, pinnedWidth(line, size), html.EscapeString(line))
	}
	top := vg.Length(lineHeight*len(lines) + margin)
	return svg, fmt.Sprintf("0 %g %g %g", -top, f.width, f.height+top)
}
