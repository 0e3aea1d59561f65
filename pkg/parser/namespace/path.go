package namespace

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// IsURL reports whether a file is named by a URL, not by a path.
func IsURL(file string) bool { return strings.Contains(file, "://") }

// Locate turns a path that this file gives into one from the package's root.
// It is relative to the file's folder or, in 1.x and if it exists only there,
// to the root. Locate reports a path that leaves the package.
func (s *Scope) Locate(file syntax.Name) (string, bool) {
	fromRoot := path.Clean(strings.TrimLeft(file.Text, "/"))
	located := path.Join(path.Dir(s.File.Path), file.Text)
	if path.IsAbs(file.Text) || s.File.Lenient && located != fromRoot && !s.set.exists(located) && s.set.exists(fromRoot) {
		located = fromRoot
	}
	if !fs.ValidPath(located) {
		s.set.diagnostics.Errorf(diag.OutsidePackage, file.Range, "%q is outside the package", file.Text)
		return "", false
	}
	return source.Respell(s.set.files, located), true
}

func (s *Set) exists(path string) bool {
	if !fs.ValidPath(path) {
		return false
	}
	_, err := fs.Stat(s.files, source.Respell(s.files, path))
	return err == nil
}
