package embedded

import (
	"os"
	"path/filepath"

	"github.com/tutti-tosca/tutti/pkg/address"
)

// A deployment knows its files only by their paths within the package. The home
// notes where each package came from, so that later commands can point at the
// user's own files.

func (h Home) originsDir() string { return filepath.Join(string(h), "origins") }

func (h Home) originFile(key string) string { return filepath.Join(h.originsDir(), address.Token(key)) }

// NoteOrigin records the folder or archive that a package was made from. The key
// is a deployment's uid, or the folder that a catalog's entry has in a package.
func (h Home) NoteOrigin(key, root string) error {
	return os.WriteFile(h.originFile(key), []byte(root), 0o600)
}

// Origin returns what NoteOrigin recorded, or "".
func (h Home) Origin(key string) string {
	root, _ := os.ReadFile(h.originFile(key))
	return string(root)
}

// ForgetOrigin drops the note about a deployment that is gone.
func (h Home) ForgetOrigin(uid string) error { return os.RemoveAll(h.originFile(uid)) }
