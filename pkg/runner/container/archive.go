package container

import (
	"archive/tar"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// streamArchive returns a tar archive that is written as it is read.
func streamArchive(write func(*tar.Writer) error) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		archive := tar.NewWriter(writer)
		err := write(archive)
		if err == nil {
			err = archive.Close()
		}
		writer.CloseWithError(err)
	}()
	return reader
}

func addEntry(w *tar.Writer, header *tar.Header, content io.Reader) error {
	if err := w.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.CopyN(w, content, header.Size)
	return err
}

func addText(w *tar.Writer, name, text string) error {
	return addEntry(w, &tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}, strings.NewReader(text))
}

// addFile adds a file as root's, and readable by all: the agent keeps its files
// private, but a container's processes need not run as the agent's user.
func addFile(w *tar.Writer, from, name string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: 0o644, Size: info.Size(), ModTime: info.ModTime()}
	if info.Mode()&0o100 != 0 {
		header.Mode = 0o755
	}
	return addEntry(w, header, file)
}

// addBuildFolder adds the folders and regular files, which are all that a package
// holds, of a folder to build from. It leaves out those that are ignored.
func addBuildFolder(w *tar.Writer, from string, sent func(file string) bool) error {
	return fs.WalkDir(os.DirFS(from), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case file != "." && !sent(file): // An exception may still name something in it.
		case entry.IsDir():
			return w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: file + "/", Mode: 0o755})
		case entry.Type().IsRegular():
			return addFile(w, filepath.Join(from, file), file)
		}
		return nil
	})
}
