package workdir

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// originalSuffix names the file that was at a path before an artifact came there.
const originalSuffix = ".tutti-original"

// placer is a holder as one task has it place a file.
type placer struct {
	holder
	deployment string
	revision   uint32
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
