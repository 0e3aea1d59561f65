package checkout

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const recordFile = "files.json"

// record is what is known of the directory. It is true whenever a crash may come.
type record struct {
	Newest layout `json:"newest"`
	// Away is the directory's layout, unless that is the newest. Wherever the two
	// differ, aside/ has what the directory had under the newest, if anything.
	Away *layout `json:"away,omitempty"`
}

func (r *record) present() layout {
	if r.Away != nil {
		return *r.Away
	}
	return r.Newest
}

func (c *Checkout) load() error {
	if c.record != nil {
		return nil
	}
	path, r := filepath.Join(c.home, recordFile), &record{}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	c.adopt(r)
	return nil
}

func (c *Checkout) adopt(r *record) {
	c.record = r
	c.mu.Lock()
	defer c.mu.Unlock()
	c.atNewest = r.Away == nil
}

// save returns once the record is on disk.
func (c *Checkout) save(home *os.Root, r *record) error {
	draft, err := writeDraft(home, 0o600, func(to io.Writer) error { return json.NewEncoder(to).Encode(r) })
	if err != nil {
		return err
	}
	if err := home.Rename(draft, recordFile); err != nil {
		return err
	}
	c.adopt(r)
	return syncFolder(home, ".")
}
