package source

import (
	"archive/zip"
	"io"
	"io/fs"
	"time"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

func readZip(name string, x *index) (io.Closer, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		x.damaged(err)
		return nil, nil //nolint:nilnil // The fault is a diagnostic, and nothing is open.
	}
	for _, file := range archive.File {
		const encrypted = 1
		it := item{name: file.Name, mode: file.Mode(), size: file.UncompressedSize64, open: file.Open}
		if file.Flags&encrypted != 0 || file.Method != zip.Store && file.Method != zip.Deflate {
			x.refuse(diag.InvalidPackage, "%q is encrypted, or compressed by a method other than Deflate", file.Name)
			break
		}
		if it.mode.Type() == fs.ModeSymlink {
			if it.target, err = linkTarget(file); err != nil {
				x.damaged(err)
				break
			}
		}
		if !x.add(it) {
			break
		}
	}
	return archive, nil
}

func linkTarget(link *zip.File) (string, error) {
	content, err := link.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	target, err := io.ReadAll(io.LimitReader(content, maxPathLength+1))
	return string(target), err
}

type zipWriter struct{ *zip.Writer }

func (w zipWriter) create(name string, mode fs.FileMode, _ int64, modified time.Time) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified}
	header.SetMode(mode)
	return w.CreateHeader(header)
}
