package sol004

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// wrapper names the members of an outer zip (section 5.1, option 2).
type wrapper struct{ csar, signature, certificate string }

// wrapperOf reports false for a zip that holds anything else.
func wrapperOf(archive *zip.Reader) (w wrapper, ok bool) {
	places := map[string]*string{
		".csar": &w.csar, ".zip": &w.csar, ".cms": &w.signature,
		".cert": &w.certificate, ".crt": &w.certificate, ".pem": &w.certificate,
	}
	for _, file := range archive.File {
		if file.Mode().IsDir() || strings.HasPrefix(file.Name, "__MACOSX/") || path.Base(file.Name) == ".DS_Store" {
			continue
		}
		place := places[strings.ToLower(path.Ext(file.Name))]
		if place == nil || *place != "" || file.UncompressedSize64 > source.MaxUnpackedSize {
			return w, false
		}
		*place = file.Name
	}
	return w, w.csar != "" && w.signature != ""
}

// unwrap opens the CSAR within an outer zip, once its signature is known to be good.
// For any other file it returns the reason why that is no package.
func (c *checker) unwrap(name string, notPackage *source.InvalidError) (*source.Source, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, notPackage
	}
	defer archive.Close()
	w, ok := wrapperOf(&archive.Reader)
	if !ok {
		return nil, notPackage
	}
	c.files, c.sums, c.seal.Wrapped = archive, map[hashed][]byte{}, true
	if c.seal.Signer, err = c.verifyFile(w.csar, w.signature, w.certificate); err != nil {
		c.reportSignature(&modelv1.Range{File: w.signature}, w.csar, err)
		return nil, &source.InvalidError{Root: notPackage.Root, Diagnostics: c.findings.All()}
	}
	if c.seal.unwrapped, err = os.MkdirTemp("", "tutti-csar-"); err != nil {
		return nil, err
	}
	// By this name, what is no archive is refused and not read as a loose file.
	inner := filepath.Join(c.seal.unwrapped, "inner.csar")
	if err := extract(archive, w.csar, inner); err != nil {
		return nil, err
	}
	root := filepath.Join(notPackage.Root, path.Base(w.csar))
	opened, err := source.Open(inner)
	if invalid, ok := errors.AsType[*source.InvalidError](err); ok {
		invalid.Root = root
	} else if err == nil {
		opened.Root = root
	}
	return opened, err
}

func extract(files fs.FS, name, to string) error {
	content, err := files.Open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}
