package source

import (
	"os"
	"path"
	"path/filepath"
)

// looseFile shows a file that was given by itself, from a folder above it.
func looseFile(root, entry string) *Source {
	return &Source{Files: os.DirFS(root), Entry: entry, Root: root, loose: true}
}

// Widen moves a loose file's root up by one folder, for a template that names
// files beyond it. It reports false if the root cannot move: that of a folder or
// a CSAR is fixed.
func (s *Source) Widen() bool {
	parent := filepath.Dir(s.Root)
	if !s.loose || parent == s.Root {
		return false
	}
	*s = *looseFile(parent, path.Join(filepath.Base(s.Root), s.Entry))
	return true
}

// Loose reports whether the source is a file given by itself.
func (s *Source) Loose() bool { return s.loose }
