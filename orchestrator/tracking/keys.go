package tracking

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/linklab/linklab/internal/text"
)

var illegal = regexp.MustCompile(`[^A-Za-z0-9_. -]|^[. ]| $`)

// legal makes a name fit to be part of a key. A name that has to change gets a hash of itself, so
// that `Gr>G` and `Gr<G` stay apart.
func legal(name string) string {
	const longest = 180
	clean := illegal.ReplaceAllString(name, "_")
	if clean == name && name != "" && len(name) <= longest {
		return name
	}
	return clean[:min(len(clean), longest)] + "-" + digest(name)[:8]
}

// key joins names with slashes, by which MLflow groups its charts.
func key(names ...string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = legal(name)
	}
	return strings.Join(parts, "/")
}

// storedText is a string as it is, and any other value as JSON, within the length that MLflow keeps.
func storedText(value any) string {
	const longest = 5000
	s, isString := value.(string)
	if !isString {
		s = text.JSON(value)
	}
	if len(s) > longest {
		s = s[:longest] + " … (cut here; spec.yaml and record.json have it all)"
	}
	return strings.ToValidUTF8(s, "")
}

// digest is a hash of some values, as short as MLflow wants that of a dataset.
func digest(values ...any) string {
	sum := sha256.Sum256([]byte(text.JSON(values)))
	return hex.EncodeToString(sum[:16])
}
