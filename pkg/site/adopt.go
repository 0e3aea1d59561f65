package site

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Adopt gives the folder a copy of another installation's key, unless it has one of its own.
func (f Folder) Adopt(keyFile string) error {
	key, err := os.ReadFile(keyFile)
	if err != nil {
		return err
	}
	switch own, err := os.ReadFile(f.KeyFile()); {
	case err == nil && !bytes.Equal(bytes.TrimRight(own, "\r\n"), bytes.TrimRight(key, "\r\n")):
		return fmt.Errorf("%s is another key, and is never replaced: use an empty folder", f.KeyFile())
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	}
	authority, err := Authority(keyFile)
	if err != nil {
		return err
	}
	if err := write(f.path("ca.pem"), authority.PEM()); err != nil {
		return err
	}
	return write(f.KeyFile(), key)
}
