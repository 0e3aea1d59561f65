package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// Source is a service template as a user has it on disk.
type Source struct {
	Files fs.FS
	// Entry is the main TOSCA file within Files.
	Entry string
	// Root is the absolute path of the folder or archive that Files shows.
	Root string

	// loose is a file given by itself, which has no package around it.
	loose  bool
	closer io.Closer
}

// Open opens a TOSCA file, a folder or a zip CSAR.
func Open(name string) (*Source, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	opened, err := open(absolute)
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) && pathError.Path == absolute {
		err = pathError.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return opened, nil
}

func open(name string) (*Source, error) {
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
		return withEntry(&Source{Files: root.FS(), Root: name, closer: root})
	case !info.Mode().IsRegular():
		return nil, fault.Newf(fault.ErrInvalid, "not a regular file or a folder")
	}
	head, err := readHead(os.DirFS(filepath.Dir(name)), filepath.Base(name), 4)
	switch {
	case err != nil:
		return nil, err
	case bytes.Equal(head, []byte("PK\x03\x04")), bytes.Equal(head, []byte("PK\x05\x06")):
		return openArchive(name)
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return nil, fault.Newf(fault.ErrInvalid, "a CSAR must be a zip archive, and this is gzip; unpack it and name the folder")
	}
	return looseFile(filepath.Dir(name), filepath.Base(name)), nil
}

func withEntry(s *Source) (*Source, error) {
	var err error
	if s.Entry, err = findEntry(s.Files); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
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
	if s.closer == nil {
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
