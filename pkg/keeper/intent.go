package keeper

import (
	"errors"
	"io/fs"
	"os"
	"sync"
)

// An agent can die after it has journalled a start and before the keeper hears of
// it. To tell that from a program whose end was lost, the agent leaves a mark before
// it journals, and the keeper removes the mark before it starts the program.
//
// Neither is synced, so a mark counts only until the machine next boots. It is a
// symbolic link to the boot's id.
const intentSuffix = ".intent"

// ErrNotStarted says that a command was never started, and now never will be.
var ErrNotStarted = errors.New("the keeper never got the command")

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id)
})

// Intend marks a record as not started. Call it before the start is journalled.
// If it cannot, a start that does not get through is merely of unknown outcome.
func (c *Client) Intend(record string) {
	// Another name for one link costs much less than a new one, which needs an inode.
	original := c.config.Socket + intentSuffix
	c.marking.Do(func() {
		_ = os.Remove(original)
		_ = os.Symlink(bootID(), original)
	})
	if os.Link(original, record+intentSuffix) != nil {
		_ = os.Symlink(bootID(), record+intentSuffix)
	}
}

func onlyIntended(record string) bool {
	boot, err := os.Readlink(record + intentSuffix)
	return err == nil && boot == bootID()
}

func clearIntent(record string) error {
	if err := os.Remove(record + intentSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
