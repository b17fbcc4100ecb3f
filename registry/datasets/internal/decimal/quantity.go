package decimal

import "regexp"

const (
	blank = `[ \x{a0}\x{2009}\x{202f}]`
	// signs stand before a bound, an estimate or a price.
	signs   = `[<>=~≤≥≈±\p{Sc}]*`
	grouped = `[1-9]\d{0,2}((` + blank + `|[.,'’])\d{3})+`
	digits  = `[+−-]?((` + grouped + `|\d+)([.,]\d+)?|\.\d+)([eE][+-]?\d+)?`
	// A unit that touches its number has no digit. That keeps codes apart, such as the band 17p13 and the structure 1A2B.
	unit = blank + `+[^\d|;.+−-].*|[\pL/]+|([%‰°±×\p{Sc}]|x10).*|[+-]`
)

var quantity = regexp.MustCompile(`^` + signs + blank + `*` + digits + `(` + unit + `)?$`)

// IsQuantity reports whether a text looks like one number, which may have a sign, a unit or grouped digits:
// <5, 12%, 3.5 nM or 1 234.
func IsQuantity(text string) bool { return quantity.MatchString(text) }
