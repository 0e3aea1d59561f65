package source

import (
	"archive/tar"
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

// A tarball can be read only in order, so its files are first copied to a
// temporary one. A small tarball must not fill the disk that way.
const (
	maxTarRatio   = 100
	minTarAllowed = 256 << 20
)

const gzipMagic = "\x1f\x8b"

func readTar(name string, x *index) (io.Closer, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp("", "tutti-csar-")
	if err != nil {
		return nil, err
	}
	// Without a name, it goes when the process does, however that ends.
	if err := os.Remove(spool.Name()); err != nil {
		return spool, err
	}
	err = spoolTar(bufio.NewReader(file), max(minTarAllowed, maxTarRatio*info.Size()), spool, x)
	_, local := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil || local:
		return spool, err
	case errors.Is(err, errTarBomb):
		x.diagnostics.Errorf(diag.LimitExceeded, wholePackage(), "the tarball unpacks to more than %d MiB, and more than %d times its size",
			minTarAllowed>>20, maxTarRatio).Hintf("use a zip archive or a folder")
	default:
		x.damaged(err)
	}
	return spool, nil
}

var errTarBomb = errors.New("the tarball unpacks to too much")

func spoolTar(file *bufio.Reader, allowed int64, spool *os.File, x *index) (err error) {
	stream := &io.LimitedReader{R: file, N: allowed + 1}
	if magic, _ := file.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		if stream.R, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	defer func() {
		if stream.N == 0 {
			err = errTarBomb
		}
	}()
	archive := tar.NewReader(stream)
	for offset := int64(0); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// gzip's checksum comes last.
			_, err = io.Copy(io.Discard, stream)
			return err
		} else if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		start := offset
		if !x.add(item{
			name: header.Name, mode: header.FileInfo().Mode(), size: uint64(header.Size),
			target: header.Linkname, hard: header.Typeflag == tar.TypeLink,
			open: func() (io.ReadCloser, error) {
				return io.NopCloser(io.NewSectionReader(spool, start, header.Size)), nil
			},
		}) {
			return nil
		}
		// A sparse file is larger than the stream that holds it.
		if header.Size > allowed-offset {
			return errTarBomb
		}
		copied, err := io.Copy(spool, archive)
		if offset += copied; err != nil {
			return err
		}
	}
}

type tarWriter struct {
	archive *tar.Writer
	// stream is the compressor under the archive, if there is one.
	stream io.Closer
}

func (w tarWriter) create(name string, mode fs.FileMode, size int64, modified time.Time) (io.Writer, error) {
	return w.archive, w.archive.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: size, ModTime: modified})
}

func (w tarWriter) Close() error { return cmp.Or(w.archive.Close(), w.stream.Close()) }
