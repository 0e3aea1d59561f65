package workdir

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/durable"
)

// holder is a node or a task of a deployment. A copy stays while it has one.
type holder struct{ uid, name string }

func (h holder) String() string { return h.uid + " " + h.name }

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

func hashName(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (s *Store) placementPath(path string) string { return filepath.Join(s.placements, hashName(path)) }

// holdingsPath is a list of the holder's paths, each ended by a NUL, after the holder's own name.
func (s *Store) holdingsPath(h holder) string {
	return filepath.Join(s.home(h.uid), holdingsDir, hashName(h.name))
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
	return durable.Replace(s.placementPath(path), func(to io.Writer) error { return json.NewEncoder(to).Encode(p) })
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
