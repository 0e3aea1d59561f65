package cli

import (
	"os"
	"path/filepath"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// setOrigin names the folder or archive of the package at hand, or "" if it is
// not known on this machine.
func (a *app) setOrigin(root string) {
	// Without a working directory, paths stay absolute.
	workingDir, _ := os.Getwd()
	a.locate = func(file string) string {
		if a.gatheredFrom != nil {
			file = a.gatheredFrom(file)
		}
		root := root
		if folder, rest := source.SplitPart(file); folder != "" {
			if root = a.session.origin(folder); root != "" {
				file = rest
			}
		}
		if artifact.IsURL(file) || root == "" && !filepath.IsAbs(file) {
			return file
		}
		return source.Locate(root, file, workingDir)
	}
	a.stdout.Locate, a.stderr.Locate = a.locate, a.locate
}

// origin returns where on this machine a package came from, or "". The key is a
// deployment's uid, or the folder of a part.
func (s *session) origin(key string) string {
	if s == nil || !s.embedded() {
		return ""
	}
	return s.home.Origin(key)
}

// noteTemplate has the home remember where a deployment's template and its parts came from.
func (s *session) noteTemplate(uid string, t *template) {
	roots := t.Parts()
	roots[uid] = t.Root
	s.noteOrigins(roots)
}

// noteOrigins has the home remember where packages came from, by a deployment's uid or a part's folder.
func (s *session) noteOrigins(roots map[string]string) {
	if !s.embedded() {
		return
	}
	for key, root := range roots {
		if err := s.home.NoteOrigin(key, root); err != nil {
			s.noticef("Later commands will show paths from the package's root: %v", err)
			return
		}
	}
}
