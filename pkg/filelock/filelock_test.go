package filelock_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/filelock"
)

func TestOneHolderAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	for range 2 {
		lock, err := filelock.Try(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := filelock.Try(path); !errors.Is(err, filelock.ErrHeld) {
			t.Errorf("a second holder got %v", err)
		}
		if err := lock.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
