// Package unixsocket opens Unix sockets at paths of any length.
//
// A socket's address holds 107 bytes, so the path is given to the kernel by way
// of an open descriptor of its directory.
package unixsocket

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

// Listen replaces whatever is at path with a socket that only its owner may
// use. The caller must hold a lock that makes the path its own. Closing the
// listener leaves the file in place.
func Listen(path string) (*net.UnixListener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := open(path, func(address *net.UnixAddr) (*net.UnixListener, error) {
		return net.ListenUnix("unix", address)
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Dial connects to the socket at path.
func Dial(path string) (*net.UnixConn, error) {
	return open(path, func(address *net.UnixAddr) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, address)
	})
}

func open[T any](path string, use func(*net.UnixAddr) (*T, error)) (*T, error) {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	socket, err := use(&net.UnixAddr{Net: "unix", Name: fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path))})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return socket, nil
}
