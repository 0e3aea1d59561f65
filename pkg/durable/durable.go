// Package durable writes private files that no crash leaves half written.
package durable

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// Replace puts what write writes at path, with mode 0600, once all of it is on
// disk. After an error, whatever was at path is still there.
func Replace(path string, write func(io.Writer) error) error { return put(path, write, os.Rename) }

// Create puts content at path, or fails with fs.ErrExist if anything is there, however lately it came.
func Create(path string, content []byte) error { return put(path, writing(content), os.Link) }

// Update puts content at path. Root does not take a file from the service that owns it.
func Update(path string, content []byte) error {
	return put(path, writing(content), func(draft, path string) error {
		if info, err := os.Stat(path); err == nil && os.Geteuid() == 0 {
			owner, _ := info.Sys().(*syscall.Stat_t)
			if err := os.Chown(draft, int(owner.Uid), int(owner.Gid)); err != nil {
				return err
			}
		}
		return os.Rename(draft, path)
	})
}

func writing(content []byte) func(io.Writer) error {
	return func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	}
}

func put(path string, write func(io.Writer) error, publish func(draft, path string) error) error {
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
	if err := publish(draft.Name(), path); err != nil {
		return err
	}
	return dir.Sync()
}
