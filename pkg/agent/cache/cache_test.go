package cache_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/agent/cache"
	"github.com/tutti-tosca/tutti/pkg/digest"
)

const size = 8 << 10

// pull copies a file for each letter, and returns the letters that had to be fetched.
func pull(t *testing.T, c *cache.Cache, letters string) (fetched string, err error) {
	t.Helper()
	for letter := range strings.SplitSeq(letters, "") {
		content := strings.Repeat(letter, size)
		fetch := func(_ context.Context, _ string, to io.Writer) error {
			fetched += letter
			_, err := io.WriteString(to, content)
			return err
		}
		var got strings.Builder
		if err := c.Copy(t.Context(), digest.Of([]byte(content)), size, fetch, &got); err != nil {
			return fetched, err
		}
		if got.String() != content {
			t.Errorf("%s has the wrong content", letter)
		}
	}
	return fetched, nil
}

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	folder := t.TempDir()
	for _, step := range []struct {
		room           uint64
		pulls, fetches string
		kept           int
	}{{2, "abacab", "abcb", 2}, {2, "ab", "", 2}, {1, "", "", 1}, {0, "aa", "aa", 0}} {
		fetched, err := pull(t, cache.Open(folder, step.room*size), step.pulls)
		if kept, _ := os.ReadDir(folder); err != nil || fetched != step.fetches || len(kept) != step.kept {
			t.Errorf("%+v: fetched %q and kept %d files: %v", step, fetched, len(kept), err)
		}
	}
}

func TestDamagedCopyIsDropped(t *testing.T) {
	folder := t.TempDir()
	name, _ := digest.Hex(digest.Of([]byte(strings.Repeat("a", size))))
	if err := os.WriteFile(filepath.Join(folder, name), []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := cache.Open(folder, size)
	if _, err := pull(t, c, "a"); !errors.Is(err, cache.ErrDamaged) {
		t.Errorf("got %v", err)
	}
	if fetched, err := pull(t, c, "aa"); fetched != "a" || err != nil {
		t.Errorf("fetched %q: %v", fetched, err)
	}
}
