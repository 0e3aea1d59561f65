// Package site makes the files that an installation starts from: the data folder of
// a single server, or the credentials and configuration of a cluster.
package site

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tutti-tosca/tutti/pkg/durable"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

// Folder holds an installation's key, and what is made from it.
type Folder string

// KeyFile holds the store's key.
func (f Folder) KeyFile() string { return f.path("store.key") }

// TokenFile holds the first admin token.
func (f Folder) TokenFile() string { return f.path("admin.token") }

// StoreDir holds the data of a single server.
func (f Folder) StoreDir() string { return f.path("store") }

func (f Folder) path(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}

// Authority returns the authority of the key in a file.
func Authority(keyFile string) (*pki.Authority, error) {
	key, err := seal.Load(keyFile)
	if err != nil {
		return nil, fmt.Errorf("read the store's key: %w", err)
	}
	return pki.New(key)
}

// found makes the key, the authority's certificate and the first admin token.
func (f Folder) found() (*pki.Authority, error) {
	if _, err := seal.LoadOrCreate(f.KeyFile()); err != nil {
		return nil, err
	}
	authority, err := Authority(f.KeyFile())
	if err != nil {
		return nil, err
	}
	if err := write(f.path("ca.pem"), authority.PEM()); err != nil {
		return nil, err
	}
	return authority, write(f.TokenFile(), []byte(pki.NewToken(pki.APIToken, authority.Pin()).Reveal()+"\n"))
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// write replaces a file in one step, with one that only its owner can read.
func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.Update(path, content)
}
