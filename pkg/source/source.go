// Package source presents a file, a folder or a CSAR as the parser and the
// orchestrator need it: as a file system with an entry, and as a Package.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Source is a service template as a user has it on disk.
type Source struct {
	Files fs.FS
	// Entry is the main TOSCA file within Files.
	Entry string
	// Root is the absolute path of the folder or archive that Files shows.
	Root string
	// Others are the files that TOSCA.meta lists as Other-Definitions.
	Others []string
	// Archive is a CSAR, which is complete as it is.
	Archive bool
	// Warnings are about the package itself, and not the templates in it.
	Warnings []*modelv1.Diagnostic

	meta *meta
	// loose is a file given by itself, which has no package around it.
	loose  bool
	closer io.Closer
}

// InvalidError is a folder or archive that is not a package.
type InvalidError struct {
	// Root is what the diagnostics' paths are relative to.
	Root        string
	Diagnostics []*modelv1.Diagnostic
}

func (e *InvalidError) Error() string {
	first := slices.IndexFunc(e.Diagnostics, func(d *modelv1.Diagnostic) bool { return d.GetSeverity() == modelv1.Severity_SEVERITY_ERROR })
	return e.Root + ": " + e.Diagnostics[first].GetMessage()
}

func (e *InvalidError) Unwrap() error { return fault.ErrInvalid }

// Open opens a TOSCA file, a folder or a CSAR. The faults of a package come as an [InvalidError].
func Open(name string) (*Source, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	var diagnostics diag.List
	opened, err := open(absolute, &diagnostics)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && (pathError.Path == absolute || opened == nil) {
		err = pathError.Err
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), opened.Close())
	}
	opened.Warnings = diagnostics.All()
	diag.AddSourceLines(opened.Warnings, opened.Files)
	if diagnostics.Errors() > 0 {
		return nil, errors.Join(&InvalidError{Root: opened.Root, Diagnostics: opened.Warnings}, opened.Close())
	}
	return opened, nil
}

// open may return a Source beside an error, for the caller to close.
func open(name string, diagnostics *diag.List) (*Source, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		// A Root keeps links from drawing the user's other files into the package.
		root, err := os.OpenRoot(name)
		if err != nil {
			return nil, err
		}
		s := &Source{Files: root.FS(), Root: name, closer: root}
		return s, s.findEntry(diagnostics)
	case !info.Mode().IsRegular():
		return nil, fault.Newf(fault.ErrInvalid, "not a regular file or a folder")
	}
	const tarMagicAt = 257
	loose := looseFile(filepath.Dir(name), filepath.Base(name))
	data, err := readHead(loose.Files, loose.Entry, 512)
	switch head := string(data); {
	case err != nil:
		return nil, err
	case strings.HasPrefix(head, "PK\x03\x04"), strings.HasPrefix(head, "PK\x05\x06"):
		return openArchive(name, readZip, diagnostics)
	case strings.HasPrefix(head, gzipMagic), strings.Contains(head, "\x00") && strings.HasPrefix(head[min(len(head), tarMagicAt):], "ustar"):
		return openArchive(name, readTar, diagnostics)
	case isArchiveName(name):
		diagnostics.Errorf(diag.InvalidPackage, &modelv1.Range{File: loose.Entry}, "this is neither a zip archive nor a tarball")
	}
	return loose, nil
}

// readHead returns the start of a file, up to limit bytes.
func readHead(files fs.FS, name string, limit int64) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// Close releases the folder or archive.
func (s *Source) Close() error {
	if s == nil || s.closer == nil {
		return nil
	}
	return s.closer.Close()
}

// Locate returns a path by which someone in workingDir can find a file of the
// package at root. An archive reads as if it were a folder, and a file that is
// named absolutely is not in the package.
func Locate(root, file, workingDir string) string {
	if !filepath.IsAbs(file) {
		file = filepath.Join(root, filepath.FromSlash(file))
	}
	relative, err := filepath.Rel(workingDir, file)
	if err != nil || strings.HasPrefix(relative, "..") && len(relative) >= len(file) {
		return file
	}
	return relative
}
