package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const fileSystemRoot = string(filepath.Separator)

// looseFile shows the file at an absolute path from a folder above it.
func looseFile(root, file string) *Source {
	entry := strings.TrimPrefix(strings.TrimPrefix(file, root), fileSystemRoot)
	return &Source{Files: os.DirFS(root), Entry: filepath.ToSlash(entry), Root: root, loose: true}
}

// Widen moves a loose file's root up to the folder that holds all that the file
// needs, and reports whether it moved. It calls needs with a view of the whole
// file system, to learn the paths of the imports and artifacts.
func (s *Source) Widen(needs func(files fs.FS, entry string) []string) bool {
	if !s.loose {
		return false
	}
	file := filepath.Join(s.Root, s.Entry)
	whole := looseFile(fileSystemRoot, file)
	root := s.Root
	for _, needed := range needs(whole.Files, whole.Entry) {
		for root != fileSystemRoot && !strings.HasPrefix(filepath.Join(fileSystemRoot, needed), root+fileSystemRoot) {
			root = filepath.Dir(root)
		}
	}
	moved := root != s.Root
	*s = *looseFile(root, file)
	return moved
}
