package seal_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/seal"
)

func TestSealedDataOpensOnlyUnchangedAndInItsPlace(t *testing.T) {
	key, err := seal.LoadOrCreate(filepath.Join(t.TempDir(), "key"))
	if err != nil {
		t.Fatal(err)
	}
	sealed := key.Seal([]byte("text"), "here")
	if data, err := key.Open(sealed, "here"); string(data) != "text" {
		t.Errorf("opened as %q (%v)", data, err)
	}
	if _, err := key.Open(sealed, "there"); !errors.Is(err, seal.ErrWrongKey) {
		t.Errorf("in another place it gave %v", err)
	}
	sealed[len(sealed)-1] ^= 1
	if _, err := key.Open(sealed, "here"); !errors.Is(err, seal.ErrWrongKey) {
		t.Errorf("altered, it gave %v", err)
	}
}

func TestRacersShareOnePrivateKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	names := make([]string, 8)
	var racers sync.WaitGroup
	for i := range names {
		racers.Go(func() {
			if key, err := seal.LoadOrCreate(path); err == nil {
				names[i] = key.Name("x")
			}
		})
	}
	racers.Wait()
	for _, name := range names {
		if name == "" || name != names[0] {
			t.Fatalf("the keys differ: %q", names)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v (%v), want mode 0600", info, err)
	}
}
