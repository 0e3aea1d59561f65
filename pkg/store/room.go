package store

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// headroom is the free space below which nothing more is written. JetStream needs
// some to tidy its files, and after one failed write a stream takes no more.
const headroom = 16 << 20

// FullError says that the disk under the store has no room.
type FullError struct{ Folder string }

func (e FullError) Error() string {
	return fmt.Sprintf("the disk that holds %s is full: nothing is lost, and 'tutti resume NAME' goes on once %d MiB are free",
		e.Folder, 2*headroom>>20)
}

func roomIn(folder string, need uint64) error {
	var disk unix.Statfs_t
	// Some network file systems report no size at all.
	if unix.Statfs(folder, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < need {
		return FullError{folder}
	}
	return nil
}

// Room says why the store takes no writes, if its server is in this process and
// its disk is full or failing.
func (s *Store) Room() error {
	if server, ok := s.conn.Opts.InProcessServer.(*Embedded); ok {
		return server.Room()
	}
	return nil
}
