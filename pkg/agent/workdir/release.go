package workdir

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// release lets go of a holder's copies, but for some to keep, and removes those that have no other.
func (s *Store) release(h holder, keep ...string) (notes []string, err error) {
	paths, err := s.holdings(h)
	if paths == nil || err != nil {
		return nil, err
	}
	s.placing.Lock()
	defer s.placing.Unlock()
	keep = slices.Sorted(slices.Values(keep))
	for _, path := range paths {
		if _, kept := slices.BinarySearch(keep, path); kept {
			continue
		}
		note, err := s.releasePath(path, h)
		if err != nil {
			return nil, fmt.Errorf("cannot remove %s: %w", path, err)
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	if len(keep) > 0 {
		return notes, nil
	}
	return notes, os.Remove(s.holdingsPath(h))
}

func (s *Store) releasePath(path string, h holder) (note string, err error) {
	p, err := s.readPlacement(path)
	if _, held := p.Holders[h.String()]; err != nil || !held {
		return "", err
	}
	if delete(p.Holders, h.String()); len(p.Holders) > 0 {
		return "left " + path + ", which is still in use", s.writePlacement(path, p)
	}
	_ = os.Remove(draftPath(path))
	if p.Original && exists(path+originalSuffix) {
		note, err = "put back the earlier "+path, rename(path+originalSuffix, path)
		if err == nil {
			// Renaming leaves both names if they are of one file.
			_ = os.Remove(path + originalSuffix)
		}
	} else if !p.Original {
		note, err = "removed "+path, os.Remove(path)
	}
	if err != nil && exists(path) {
		return "", err
	}
	for folder := filepath.Dir(path); ; folder = filepath.Dir(folder) {
		if made, _ := s.readPlacement(folder); !made.Folder || syscall.Rmdir(folder) != nil && exists(folder) {
			return note, os.Remove(s.placementPath(path))
		}
		_ = os.Remove(s.placementPath(folder))
	}
}

// releaseAll lets go of all that a deployment still holds.
func (s *Store) releaseAll(uid string) (failures error) {
	folder := filepath.Join(s.home(uid), holdingsDir)
	lists, _ := os.ReadDir(folder)
	for _, entry := range lists {
		list, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if name, _, whole := bytes.Cut(list, []byte{0}); whole {
			_, err = s.release(holder{uid, string(name)})
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
