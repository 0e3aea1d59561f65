package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tutti-tosca/tutti/pkg/seal"
)

// keySubject holds a message that only the store's key opens.
const keySubject = blobPrefix + "key"

// Key returns the key that seals the store.
func (s *Store) Key() *seal.Key { return s.key }

func (s *Store) openKey(ctx context.Context, keyFile string) error {
	proof, err := s.current(ctx, s.blobs, keySubject)
	if err != nil {
		return err
	}
	if proof == nil {
		if s.key, err = seal.LoadOrCreate(keyFile); err != nil {
			return err
		}
		_, err = s.publishAfter(ctx, keySubject, 0, s.seal(keySubject, nil))
		if errors.Is(err, ErrConflict) {
			return s.openKey(ctx, keyFile)
		}
		return err
	}
	if string(proof.Data) == restoring {
		return errRestoring
	}
	s.key, err = seal.Load(keyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the store is sealed, and its key %s is missing", keyFile)
	}
	if err != nil {
		return err
	}
	if _, err := s.open(keySubject, proof.Data); err != nil {
		return fmt.Errorf("cannot open the store with the key %s: %w", keyFile, err)
	}
	return nil
}
