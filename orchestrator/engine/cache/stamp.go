package cache

import "os"

// Stamp is the size and the time of a file whose content was verified. While they stay the
// same, nobody has written to it.
type Stamp struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
}

// Stamps gives the present stamps of the entry's files, by their names.
func (e *Entry) Stamps() map[string]Stamp {
	stamps := make(map[string]Stamp, len(e.Files))
	for _, f := range e.Files {
		stamps[f.Name] = stampOf(e.Path(f.Name))
	}
	return stamps
}

// Holds reports whether the file is as it was.
func (s Stamp) Holds() bool { return s.Size >= 0 && stampOf(s.Path) == s }

func stampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{Path: path, Size: -1}
	}
	return Stamp{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}
