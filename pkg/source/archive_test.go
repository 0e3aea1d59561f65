package source_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/golden"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// pack makes a zip and a tarball of the same members. "name -> target" is a link.
func pack(t *testing.T, members []txtar.File) (zipped, tarball string) {
	t.Helper()
	var zipData, tarData bytes.Buffer
	stream := gzip.NewWriter(&tarData)
	zipWriter, tarWriter := zip.NewWriter(&zipData), tar.NewWriter(stream)
	for _, member := range members {
		name, target, isLink := strings.Cut(member.Name, " -> ")
		zipHeader, tarHeader := &zip.FileHeader{Name: name, NonUTF8: true}, &tar.Header{Name: name, Size: int64(len(member.Data))}
		if isLink {
			zipHeader.SetMode(fs.ModeSymlink)
			tarHeader.Typeflag, tarHeader.Linkname = tar.TypeSymlink, target
		}
		file, err := zipWriter.CreateHeader(zipHeader)
		check(t, errors.Join(err, tarWriter.WriteHeader(tarHeader)))
		_, err = file.Write(append([]byte(target), member.Data...))
		check(t, err)
		_, err = tarWriter.Write(member.Data)
		check(t, err)
	}
	check(t, errors.Join(zipWriter.Close(), tarWriter.Close(), stream.Close()))
	dir := folder(t, files{"a.zip": zipData.String(), "a.tgz": tarData.String()})
	return filepath.Join(dir, "a.zip"), filepath.Join(dir, "a.tgz")
}

// outcome gives an archive's diagnostics, then its entry and files if it has them.
func outcome(t *testing.T, path string) (text string) {
	t.Helper()
	var diagnostics diag.List
	opened, err := source.Open(path)
	if invalid, ok := errors.AsType[*source.InvalidError](err); ok {
		diagnostics.Add(invalid.Diagnostics...)
	} else {
		check(t, err)
		defer opened.Close()
		diagnostics.Add(opened.Warnings...)
		text = fmt.Sprintf("entry %+q\nothers %+q\nfiles %+q\n", opened.Entry, opened.Others, describe(t, opened, source.Contents{}, &diagnostics))
	}
	var rendered strings.Builder
	for _, d := range diagnostics.All() {
		rendered.WriteString(diag.Renderer{}.Text(d) + "\n")
	}
	return rendered.String() + text
}

func TestArchives(t *testing.T) {
	golden.Run(t, "testdata/*.txtar", func(t *testing.T, input *txtar.Archive) string {
		t.Helper()
		zipped, tarball := pack(t, input.Files)
		got := outcome(t, zipped)
		if diff := cmp.Diff(got, outcome(t, tarball)); diff != "" {
			t.Errorf("-zip +tarball:\n%s", diff)
		}
		return got
	})
}

func TestCodePage437(t *testing.T) {
	zipped, _ := pack(t, []txtar.File{{Name: "caf\x82.yaml"}})
	if got := open(t, zipped).Entry; got != "café.yaml" {
		t.Errorf("the entry is %q", got)
	}
}

func TestWriteCSAR(t *testing.T) {
	for _, name := range []string{"a.csar", "a.tar.gz", "a.tar"} {
		write := func(mode fs.FileMode, modified time.Time) string {
			dir := folder(t, files{"TOSCA.meta": "entry-definitions: a.yaml\nVendor: x\n\nName: é.sh", "a.yaml": topology, "é.sh": "true"})
			check(t, errors.Join(os.Chmod(filepath.Join(dir, "é.sh"), mode), os.Chtimes(filepath.Join(dir, "a.yaml"), modified, modified)))
			s := open(t, dir)
			pkg, err := s.Package(source.Contents{}, &diag.List{})
			check(t, err)
			var data bytes.Buffer
			check(t, s.WriteCSAR(&data, name, pkg))
			return data.String()
		}
		written := write(0o700, time.Unix(1e9, 0))
		if written != write(0o775, time.Unix(2e9, 0)) {
			t.Errorf("%s depends on times or permissions", name)
		}
		s := open(t, filepath.Join(folder(t, files{name: written}), name))
		metadata, err := fs.ReadFile(s.Files, meta)
		check(t, err)
		want := []string{
			meta + " definition", "a.yaml definition", "é.sh executable",
			"TOSCA-Meta-File-Version: 1.1\nCSAR-Version: 1.1\nCreated-By: Tutti\nEntry-Definitions: a.yaml\nVendor: x\n\nName: é.sh\n",
		}
		if diff := cmp.Diff(want, append(describe(t, s, source.Contents{}, &diag.List{}), string(metadata))); diff != "" || len(s.Warnings) > 0 {
			t.Errorf("%s: %s%v", name, diff, s.Warnings)
		}
	}
}
