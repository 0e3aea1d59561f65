package shell

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// Adapt cleans a file that is named like a shell script, as openScript does.
// Scripts source their neighbours, which were saved by the same editor.
func Adapt(directory, name string) error {
	if !textfile.IsScript(name) {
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
	if err == nil && textfile.NeedsCleaning(head) {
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
	return io.ReadAll(io.LimitReader(file, textfile.HeadSize))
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
	text = textfile.CleanScript(text)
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
