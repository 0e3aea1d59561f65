package shell

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

const (
	// headSize is how much of a script shows its first line and its line ends.
	headSize      = 4 << 10
	byteOrderMark = "\ufeff"
)

// Adapt cleans a file that is named like a shell script, as openScript does.
// Scripts source their neighbours, which were saved by the same editor.
func Adapt(directory, name string) error {
	if extension := filepath.Ext(name); extension != ".sh" && extension != ".bash" {
		return nil
	}
	_, _, err := openScript(directory, name)
	return err
}

// openScript returns a script's absolute path and its first line.
//
// A script that was saved with CRLF or a byte-order mark is cleaned in place.
// The copy is the deployment's own, and no other file would give the script the
// right $0 and $BASH_SOURCE.
func openScript(directory, name string) (path, firstLine string, err error) {
	head, err := readHead(directory, name)
	if err == nil && (bytes.HasPrefix(head, []byte(byteOrderMark)) || hasCRLF(head)) {
		head, err = clean(directory, name)
	}
	if err != nil {
		return "", "", fmt.Errorf("cannot read the script: %w", err)
	}
	line, _, _ := bytes.Cut(head, []byte("\n"))
	return filepath.Join(directory, name), string(line), nil
}

func readHead(directory, name string) ([]byte, error) {
	file, err := os.OpenInRoot(directory, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, headSize))
}

// hasCRLF tells a file's line ends from a few carriage returns that are data, as
// in a here-document.
func hasCRLF(text []byte) bool {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasSuffix(line, []byte("\r")) || 2*bytes.Count(text, []byte("\r\n")) > bytes.Count(text, []byte("\n"))
}

// clean replaces the file in one step, as other tasks may be running it.
func clean(directory, name string) ([]byte, error) {
	root, err := os.OpenRoot(directory)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	text, err := root.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	// A NUL means an archive after the script, which must stay as it is.
	if hasCRLF(text[:min(len(text), headSize)]) && bytes.IndexByte(text, 0) < 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	draftName := filepath.Join(filepath.Dir(name), ".tutti-"+rand.Text())
	draft, err := root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return nil, err
	}
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return nil, errors.Join(err, root.Remove(draftName))
	}
	return text, root.Rename(draftName, name)
}
