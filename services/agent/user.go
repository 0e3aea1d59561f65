package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"

	"github.com/tutti-tosca/tutti/pkg/keeper"
)

// Become gives the agent's files to a user, and gives up root for good. All of the agent
// changes user, not its scripts alone: root must not write where a script can plant a link.
func Become(name string, config Config) error {
	account, err := user.Lookup(name)
	if err != nil {
		return err
	}
	uid, gid, groups, err := idsOf(account)
	switch {
	case err != nil:
		return err
	case os.Geteuid() == uid:
		return nil
	case os.Geteuid() != 0:
		return fmt.Errorf("only root can run the agent as %q", name)
	}
	if err := handOver(config, uid, gid); err != nil {
		return fmt.Errorf("cannot give the agent's files to %q: %w", name, err)
	}
	if err := errors.Join(syscall.Setgroups(groups), syscall.Setgid(gid), syscall.Setuid(uid)); err != nil {
		return fmt.Errorf("cannot become %q: %w", name, err)
	}
	return os.Setenv("HOME", account.HomeDir)
}

func idsOf(account *user.User) (uid, gid int, groups []int, err error) {
	texts, err := account.GroupIds()
	var ids []int
	for _, text := range append([]string{account.Uid, account.Gid}, texts...) {
		id, parseErr := strconv.Atoi(text)
		ids, err = append(ids, id), errors.Join(err, parseErr)
	}
	return ids[0], ids[1], ids[2:], err
}

// handOver leaves alone a state directory that is no longer root's, as its owner could redirect the walk.
func handOver(config Config, uid, gid int) error {
	if config.HostLock != "" {
		file, err := os.OpenFile(config.HostLock, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Chown(uid, gid), file.Close()); err != nil {
			return err
		}
	}
	dir, err := makeStateDir(config.StateDir)
	if err != nil {
		return err
	}
	var top syscall.Stat_t
	if err := syscall.Stat(dir, &top); err != nil || top.Uid != 0 {
		return err
	}
	_, lock, err := lockStateDir(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	// A keeper that root started would run the user's scripts as root.
	if err := keeper.Retire(keeperSocket(dir)); err != nil {
		return err
	}
	return chownAll(dir, uid, gid)
}

func chownAll(dir string, uid, gid int) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		return root.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return root.Lchown(".", uid, gid) // last, so that a walk which was cut short is repeated
}
