package datasets

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// At is the summary of the same bytes at other paths, which are in the order of Files. Its texts name the new files.
func (s Summary) At(present []File) Summary {
	if len(present) != len(s.Files) {
		return s
	}
	s.Files = slices.Clone(s.Files)
	names := map[string]string{}
	var patterns []string
	for i, file := range present {
		old := filepath.Base(s.Files[i].Path)
		names[old] = filepath.Base(file.Path)
		s.Files[i].Path = file.Path
		// A name without an extension may be a plain word, so it counts only as the start of a note.
		if pattern := regexp.QuoteMeta(strings.ToValidUTF8(old, "?")); strings.Contains(old, ".") {
			patterns = append(patterns, `(?:^|[ (])`+pattern+`(?:$|[:,;)])`)
		} else {
			patterns = append(patterns, `^`+pattern+`:`)
		}
	}
	mention := regexp.MustCompile(strings.Join(patterns, "|"))
	rename := func(text string) string {
		return mention.ReplaceAllStringFunc(text, func(match string) string {
			for _, old := range []string{strings.TrimSuffix(match, ":"), strings.Trim(match, " (:,;)")} {
				if name, known := names[old]; known {
					return strings.Replace(match, old, name, 1)
				}
			}
			return match
		})
	}
	s.Notes, s.Layouts = slices.Clone(s.Notes), slices.Clone(s.Layouts)
	for i, note := range s.Notes {
		s.Notes[i] = rename(note)
	}
	for i, layout := range s.Layouts {
		if role, rest, found := strings.Cut(layout, ":"); found {
			s.Layouts[i] = rename(role) + ":" + rename(rest)
		}
	}
	return s
}
