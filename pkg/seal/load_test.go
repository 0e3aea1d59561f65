package seal

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKeyMayHaveGainedALineEnding(t *testing.T) {
	// The key's own last byte is one too.
	secret, path := strings.Repeat("k", 31)+"\n", filepath.Join(t.TempDir(), "store.key")
	for ending, fits := range map[string]bool{"": true, "\n": true, "\r\n": true, "x\n": false} {
		if err := os.WriteFile(path, []byte(secret+ending), 0o600); err != nil {
			t.Fatal(err)
		}
		if key, err := Load(path); (err == nil) != fits || fits && !bytes.Equal(key.secret, []byte(secret)) {
			t.Errorf("with the ending %q: want it read as the same key: %v; got the error %v", ending, fits, err)
		}
	}
}
