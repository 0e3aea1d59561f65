package namespace

import (
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// isRemote reports whether a file is named by a URL other than a file: one.
func isRemote(file string) bool {
	_, isFileURL := localPath(file)
	return artifact.IsURL(file) && !isFileURL
}

// localPath returns the path in a file: URL, and any other text as it is.
func localPath(file string) (_ string, isFileURL bool) {
	const scheme = "file:"
	if len(file) < len(scheme) || !strings.EqualFold(file[:len(scheme)], scheme) {
		return file, false
	}
	file = file[len(scheme):]
	if rest, ok := strings.CutPrefix(file, "//localhost/"); ok {
		file = "/" + rest
	}
	// What follows two slashes is a host by RFC 8089, but authors mean a relative path.
	return unescaped(strings.TrimPrefix(file, "//")), true
}

func unescaped(file string) string {
	if plain, err := url.PathUnescape(file); err == nil {
		return plain
	}
	return file
}

// fromTop reports whether a path or a file: URL begins at a root.
func fromTop(file string) bool {
	written, _ := localPath(file)
	return path.IsAbs(written)
}

// Locate turns an artifact's path, as this file gives it, into one from the
// package's root. In a fetched file it gives a URL. It reports a path that leaves the package.
func (s *Scope) Locate(file syntax.Name) (string, bool) {
	if !s.isFetched() {
		return s.locateLocal(file)
	}
	address := s.resolveURL(file)
	if address == nil {
		return "", false
	}
	return Redact(address), true
}

// locateLocal takes the first reading of a path that exists, or else the first.
func (s *Scope) locateLocal(file syntax.Name) (string, bool) {
	readings := s.readings(file.Text)
	located := readings[0]
	if len(readings) > 1 {
		located = readings[max(0, slices.IndexFunc(readings, s.set.exists))]
	}
	switch root := s.root(); {
	case root != "." && !strings.HasPrefix(located, root+"/"):
		s.set.diagnostics.Errorf(diag.UnreadableFile, file.Range, "%q is outside its folder of the profile path", file.Text)
	case !fs.ValidPath(located):
		s.set.diagnostics.Errorf(diag.OutsidePackage, file.Range, "%q is outside the package", file.Text)
	default:
		return source.Respell(s.set.files, located), true
	}
	return "", false
}

// readings lists what a path may mean, the standard's meaning first (2.0 section 6.8.2.2).
func (s *Scope) readings(file string) []string {
	written, isFileURL := localPath(file)
	root, looseRoot := s.root(), s.set.options.LooseRoot
	fromRoot := path.Join(root, strings.TrimLeft(written, "/"))
	var readings []string
	switch {
	case !path.IsAbs(written):
		folder := path.Dir(s.File.Path)
		readings = []string{path.Join(folder, written), path.Join(folder, unescaped(written))}
		if s.File.Version1 {
			readings = append(readings, fromRoot)
		}
	case root != ".":
		readings = []string{fromRoot}
	case looseRoot == "":
		readings = []string{fromRoot, path.Join(s.set.entryFolder(), written)}
	case isFileURL:
		readings = []string{relative(path.Join(filepath.ToSlash(looseRoot), "any"), written), path.Join(s.set.entryFolder(), written)}
	default:
		// The root of a loose file rises to hold its imports, and must not take this meaning with it.
		readings = []string{path.Join(s.set.entryFolder(), written), fromRoot}
	}
	if root != "." {
		readings = append(readings[:1], slices.DeleteFunc(readings[1:], func(p string) bool { return !strings.HasPrefix(p, root+"/") })...)
	}
	return slices.Compact(readings)
}

func (s *Set) entryFolder() string { return path.Dir(s.Paths[0]) }

func (s *Set) exists(path string) bool {
	if !fs.ValidPath(path) {
		return false
	}
	_, err := fs.Stat(s.files, source.Respell(s.files, path))
	return err == nil
}

// relative returns the path by which one file names another.
func relative(from, to string) string {
	steps, err := filepath.Rel(path.Dir(from), to)
	if err != nil {
		return to
	}
	return filepath.ToSlash(steps)
}

func startOf(path string) *modelv1.Range { return &modelv1.Range{File: path, Line: 1, Column: 1} }
