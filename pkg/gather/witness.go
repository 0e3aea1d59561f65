package gather

import (
	"io/fs"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// witness notes the digest of each file that the parser reads.
type witness struct {
	*overlay
	read map[string]digest.Hasher
}

func (w witness) Open(name string) (fs.File, error) {
	file, err := w.overlay.Open(name)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || info.IsDir() {
		return file, nil //nolint:nilerr // The parser will meet that error itself.
	}
	w.read[name] = digest.NewHasher()
	return witnessed{file, w.read[name]}, nil
}

type witnessed struct {
	fs.File
	hasher digest.Hasher
}

func (w witnessed) Read(data []byte) (int, error) {
	n, err := w.File.Read(data)
	w.hasher.Write(data[:n])
	return n, err
}

// IsOf reports whether parsing a package that was packed from the same source would give
// the same template. It would not if a file has been saved in between.
func (r Result) IsOf(pkg *modelv1.Package) bool {
	if r.Template == nil || len(r.Gathered.Files) > 0 || len(pkg.GetParts()) > 0 {
		return false
	}
	return !slices.ContainsFunc(pkg.GetFiles(), func(file *modelv1.File) bool {
		hasher, read := r.read[file.GetPath()]
		return read && hasher.Digest() != file.GetDigest()
	})
}
