package namespace

import (
	"io/fs"
	"os"
)

// diskFile is a file that has been read, and its identity on disk.
type diskFile struct {
	path string
	info fs.FileInfo
}

func (s *Set) noteOnDisk(path string) {
	if len(s.options.ProfilePath) == 0 {
		return
	}
	if info, err := fs.Stat(s.files, path); err == nil {
		s.onDisk = append(s.onDisk, diskFile{path, info})
	}
}

// firstPathTo returns the path by which a file was first read. The profile path
// may overlap the package, and a file read twice would declare its types twice.
func (s *Set) firstPathTo(path string) string {
	if _, seen := s.byPath[path]; seen || len(s.onDisk) == 0 {
		return path
	}
	if info, err := fs.Stat(s.files, path); err == nil {
		root, _ := splitRoot(path)
		for _, known := range s.onDisk {
			if knownRoot, _ := splitRoot(known.path); knownRoot != root && os.SameFile(known.info, info) {
				return known.path
			}
		}
	}
	return path
}
