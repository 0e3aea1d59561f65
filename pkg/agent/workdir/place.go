package workdir

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// originalSuffix names the file that was at a path before an artifact came there.
const originalSuffix = ".tutti-original"

// holder is a node or a task of a deployment. A copy stays while it has one.
type holder struct{ uid, name string }

func (h holder) String() string { return h.uid + " " + h.name }

// placer is a holder as one task has it place a file.
type placer struct {
	holder
	deployment string
	revision   uint32
}

// placement is the record of a path to which a file was copied, or of a folder
// that was made for one. It is written before the path is touched.
type placement struct {
	Digest     string `json:"digest,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	// File and Revision say where in its package the content was.
	File     string `json:"file,omitempty"`
	Revision uint32 `json:"revision,omitempty"`
	// Holders gives each holder's deployment by name.
	Holders map[string]string `json:"holders,omitempty"`
	// Original is set if another file was there.
	Original bool `json:"original,omitempty"`
	// Placed is set once the file there is known to be the copy.
	Placed bool `json:"placed,omitempty"`
	Folder bool `json:"folder,omitempty"`
}

// yieldsTo reports whether a file is another revision of the one that is there. The
// instances of a template change one by one, so others may still hold the old one.
func (p placement) yieldsTo(file *modelv1.File, by placer) bool {
	template := func(holder string) string { return strings.TrimRight(holder, "0123456789") }
	for other := range p.Holders {
		if !strings.HasPrefix(other, by.uid+" ") || p.File != file.GetPath() && template(other) != template(by.String()) {
			return false
		}
	}
	return p.Revision != by.revision
}

func hashName(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (s *Store) placementPath(path string) string { return filepath.Join(s.placements, hashName(path)) }

// holdingsPath is a list of the holder's paths, each ended by a NUL, after the holder's own name.
func (s *Store) holdingsPath(h holder) string {
	return filepath.Join(s.home(h.uid), holdingsDir, hashName(h.name))
}

func draftPath(path string) string {
	return filepath.Join(filepath.Dir(path), ".tutti-"+hashName(path)[:16])
}

// place puts a file at a path in one step. A file that was there is kept beside it until release.
func (s *Store) place(path string, file *modelv1.File, by placer, write func(*os.File) error) (note string, err error) {
	s.placing.Lock()
	defer s.placing.Unlock()
	p, err := s.readPlacement(path)
	if err != nil {
		return "", err
	}
	existing, absent := os.Lstat(path)
	switch {
	case absent == nil && existing.IsDir():
		return "", fmt.Errorf("%s is a folder; end the path with a slash to put the file in it", path)
	case absent == nil && existing.Mode().Type()&^fs.ModeSymlink != 0:
		return "", fmt.Errorf("%s is not a regular file", path)
	case len(p.Holders) > 0 && p.Digest != file.GetDigest() && !p.yieldsTo(file, by):
		return "", fmt.Errorf("deployment %q has another artifact at %s", slices.Min(slices.Collect(maps.Values(p.Holders))), path)
	case len(p.Holders) == 0 && exists(path+originalSuffix):
		return "", fmt.Errorf("%s is in the way: it is where the file that is replaced is kept", path+originalSuffix)
	case len(p.Holders) == 0:
		p = placement{Holders: map[string]string{}, Original: absent == nil}
	}
	if err := s.hold(path, &p, file, by); err != nil {
		return "", err
	}
	if p.Placed && absent == nil {
		return path + " is already in place", nil
	}
	if err := s.replace(path, file, p.Original, write); err != nil {
		return "", err
	}
	if note = "placed " + path; p.Original {
		note += "; the file that was there is kept as " + path + originalSuffix + ", and will be put back"
	}
	p.Placed = true
	return note, s.writePlacement(path, p)
}

// hold records that a path is to have a file, for a holder.
func (s *Store) hold(path string, p *placement, file *modelv1.File, by placer) error {
	_, held := p.Holders[by.String()]
	differs := p.Digest != file.GetDigest() || p.Executable != file.GetExecutable() && p.yieldsTo(file, by)
	if held && !differs {
		return nil
	}
	if differs {
		p.Digest, p.Executable, p.File, p.Revision, p.Placed = file.GetDigest(), file.GetExecutable(), file.GetPath(), by.revision, false
	}
	if !held {
		p.Holders[by.String()] = by.deployment
		if err := s.noteHolding(by.holder, path); err != nil {
			return err
		}
	}
	return s.writePlacement(path, *p)
}

func (s *Store) replace(path string, file *modelv1.File, keepOriginal bool, write func(*os.File) error) error {
	if err := s.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	_ = os.Remove(draftPath(path))
	defer os.Remove(draftPath(path))
	if err := writeSynced(draftPath(path), os.O_EXCL, modeOf(file), write); err != nil {
		return err
	}
	if keepOriginal && !exists(path+originalSuffix) {
		// A second link keeps its owner, mode and times, and leaves no moment with no file.
		if err := os.Link(path, path+originalSuffix); err != nil {
			return err
		}
	}
	return rename(draftPath(path), path)
}

// makeFolder records the folders that it makes, so that release removes no others.
func (s *Store) makeFolder(path string) error {
	if exists(path) {
		return nil
	}
	if err := s.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o755); err != nil {
		return err
	}
	return s.writePlacement(path, placement{Folder: true})
}

// holdings returns the paths that a holder has, and perhaps some that it once had.
func (s *Store) holdings(h holder) ([]string, error) {
	list, err := os.ReadFile(s.holdingsPath(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	entries := strings.Split(string(list), "\x00")
	return entries[1:max(1, len(entries)-1)], err
}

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

func (s *Store) noteHolding(h holder, path string) error {
	list, entry := s.holdingsPath(h), path+"\x00"
	if info, err := os.Stat(list); err != nil || info.Size() == 0 {
		entry = h.name + "\x00" + entry
	}
	if err := os.MkdirAll(filepath.Dir(list), 0o700); err != nil {
		return err
	}
	return writeSynced(list, os.O_APPEND, 0o600, func(file *os.File) error {
		_, err := file.WriteString(entry)
		return err
	})
}

func (s *Store) readPlacement(path string) (p placement, err error) {
	data, err := os.ReadFile(s.placementPath(path))
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	return p, err
}

func (s *Store) writePlacement(path string, p placement) error {
	if err := os.MkdirAll(s.placements, 0o700); err != nil {
		return err
	}
	draft := filepath.Join(s.placements, "draft")
	if err := writeSynced(draft, os.O_TRUNC, 0o600, func(file *os.File) error { return json.NewEncoder(file).Encode(p) }); err != nil {
		return err
	}
	return rename(draft, s.placementPath(path))
}

func writeSynced(path string, flag int, mode fs.FileMode, write func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, mode)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// rename returns once the new name is on disk.
func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
