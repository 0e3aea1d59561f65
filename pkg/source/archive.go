package source

import (
	"archive/zip"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// macResources is a folder that the macOS archiver adds to what it was given.
const macResources = "__MACOSX"

func openArchive(name string) (*Source, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, fault.Newf(fault.ErrInvalid, "the archive is damaged: %w", err)
	}
	s := &Source{Files: archive, Root: name, closer: archive}
	if err := checkArchive(archive.File); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if err := s.enterTopFolder(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return withEntry(s)
}

// checkArchive can trust the declared sizes, as package zip holds files to them.
func checkArchive(files []*zip.File) error {
	if len(files) > MaxFiles {
		return errTooManyFiles
	}
	var total uint64
	seen := make(map[string]bool, len(files))
	for _, file := range files {
		name := path.Clean(strings.ReplaceAll(file.Name, `\`, "/"))
		if name != "." && !filepath.IsLocal(name) {
			return fault.Newf(fault.ErrInvalid, "the archive has a path that leads outside it: %q", file.Name)
		}
		if seen[name] {
			return fault.Newf(fault.ErrInvalid, "the archive has %q twice", name)
		}
		seen[name] = true
		if total += min(file.UncompressedSize64, MaxUnpackedSize+1); total > MaxUnpackedSize {
			return fault.Newf(fault.ErrInvalid, "the archive unpacks to more than %d GiB", MaxUnpackedSize>>30)
		}
	}
	return nil
}

// enterTopFolder allows for a package that was zipped from outside its folder.
func (s *Source) enterTopFolder() error {
	top, err := fs.ReadDir(s.Files, ".")
	if err != nil {
		return err
	}
	top = slices.DeleteFunc(top, func(entry fs.DirEntry) bool { return entry.Name() == macResources })
	if len(top) != 1 || !top[0].IsDir() || top[0].Name() == metadataFolder {
		return nil
	}
	s.Root = filepath.Join(s.Root, top[0].Name())
	s.Files, err = fs.Sub(s.Files, top[0].Name())
	return err
}
