package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

type archiveWriter interface {
	create(name string, mode fs.FileMode, size int64, modified time.Time) (io.Writer, error)
	io.Closer
}

// newArchiveWriter chooses the format by the name's extension (2.0 section 17.1.1).
func newArchiveWriter(w io.Writer, name string) archiveWriter {
	switch name = strings.ToLower(name); {
	case strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		stream := gzip.NewWriter(w)
		return tarWriter{tar.NewWriter(stream), stream}
	case strings.HasSuffix(name, ".tar"):
		return tarWriter{tar.NewWriter(w), io.NopCloser(nil)}
	}
	return zipWriter{zip.NewWriter(w)}
}

// WriteCSAR writes a package that was gathered from s, in the format that name
// implies. The bytes depend only on the files' paths, contents and run bits.
func (s *Source) WriteCSAR(w io.Writer, name string, pkg *modelv1.Package) error {
	metadata, err := s.PackedMeta(pkg)
	if err != nil {
		return err
	}
	archive := newArchiveWriter(w, name)
	// It comes first, for readers that take a tarball as a stream.
	if err := s.writeMember(archive, metadata); err != nil {
		return err
	}
	for _, file := range pkg.GetFiles() {
		if !IsMetaFile(file.GetPath()) {
			if err := s.writeMember(archive, file); err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

func (s *Source) writeMember(archive archiveWriter, file *modelv1.File) error {
	if strings.Contains(file.GetPath(), `\`) {
		return fault.Newf(fault.ErrInvalid, "%q has a backslash, which in a CSAR separates folders; rename it", file.GetPath())
	}
	mode := fs.FileMode(0o644)
	if file.GetExecutable() {
		mode = 0o755
	}
	// This is the first day that zip can express in every time zone.
	member, err := archive.create(file.GetPath(), mode, int64(file.GetSize()), time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC))
	if err != nil {
		return err
	}
	content := io.NopCloser(bytes.NewReader(file.GetContent()))
	if file.Content == nil {
		if content, err = s.Files.Open(file.GetPath()); err != nil {
			return err
		}
	}
	defer content.Close()
	hasher := digest.NewHasher()
	if _, err := io.Copy(io.MultiWriter(member, hasher), content); err != nil {
		return err
	}
	if hasher.Digest() != file.GetDigest() {
		return fault.Newf(fault.ErrRefused, "%q changed while it was being packed", file.GetPath())
	}
	return nil
}
