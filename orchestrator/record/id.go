package record

import (
	"cmp"
	"crypto/rand"
	"regexp"
	"strings"
	"time"
)

const stampLayout = "20060102-150405"

var (
	unsafeInID = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	idParts    = regexp.MustCompile(`^(\d{8}-\d{6})-(.+)-[a-z2-7]{5}$`)
)

// NewID names a run. Identifiers sort by time, and end in random letters so that none repeats.
func NewID(name string, started time.Time) string {
	return started.UTC().Format(stampLayout) + "-" + slugOf(name) + "-" + strings.ToLower(rand.Text()[:5])
}

// slugOf is a name as it can stand in that of a folder.
func slugOf(name string) string {
	const longest = 40
	name = unsafeInID.ReplaceAllString(name, "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "run")
}

func parseID(id string) (started time.Time, slug string, ok bool) {
	parts := idParts.FindStringSubmatch(id)
	if parts == nil {
		return started, "", false
	}
	started, err := time.Parse(stampLayout, parts[1])
	return started, parts[2], err == nil
}
