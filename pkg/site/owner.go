package site

import (
	"os"
	"syscall"
)

// keepOwner lets root replace a file without taking it from the service that reads it.
func keepOwner(draft *os.File, path string) error {
	if os.Geteuid() != 0 || missing(path) {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok {
		return draft.Chown(int(owner.Uid), int(owner.Gid))
	}
	return nil
}
