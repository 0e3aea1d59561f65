// Package durable writes private files that no crash leaves half written.
package durable

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
)

// Replace puts what write writes at path, with mode 0600, once all of it is on
// disk. After an error, whatever was at path is still there.
func Replace(path string, write func(io.Writer) error) error {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	draft, err := os.CreateTemp(dir.Name(), filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := cmp.Or(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return dir.Sync()
}
