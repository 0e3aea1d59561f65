package source

import (
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Respell returns a path as the files spell it. An accented letter can be one
// code point (NFC), as editors write it, or two (NFD), as macOS names files.
// A path that is there in neither form is returned as it is.
func Respell(files fs.FS, name string) string {
	if norm.NFC.String(name) == norm.NFD.String(name) {
		return name
	}
	spelled := ""
parts:
	for part := range strings.SplitSeq(name, "/") {
		for _, form := range []string{part, norm.NFC.String(part), norm.NFD.String(part)} {
			if _, err := fs.Stat(files, path.Join(spelled, form)); err == nil {
				spelled = path.Join(spelled, form)
				continue parts
			}
		}
		return name
	}
	return spelled
}
