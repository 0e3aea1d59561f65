package gather

import (
	"io/fs"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// overlay shows gathered files and folders as if they were in a package. They
// are in no listing of the package's own folders, so only those that the template names are packed.
type overlay struct {
	base    fs.FS
	folders map[string]fs.FS
	// memory has the files that held names.
	memory fs.FS
	held   map[string][]byte
}

// Mount returns the files of base, and those of another package in a folder.
func Mount(base fs.FS, folder string, files fs.FS) fs.FS {
	return &overlay{base: base, folders: map[string]fs.FS{folder: files}}
}

func (o *overlay) hold(files map[string][]byte) {
	pkg := &modelv1.Package{}
	for name, content := range files {
		pkg.Files = append(pkg.Files, &modelv1.File{Path: name, Size: uint64(len(content)), Content: content})
	}
	o.memory, o.held = source.FS(pkg), files
}

// route returns the file system that has a name, and the name there.
func (o *overlay) route(name string) (fs.FS, string) {
	if _, ok := o.held[name]; ok {
		return o.memory, name
	}
	for folder, files := range o.folders {
		if name == folder {
			return files, "."
		}
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok {
			return files, rest
		}
	}
	return o.base, name
}

func (o *overlay) Open(name string) (fs.File, error) {
	files, name := o.route(name)
	return files.Open(name)
}

func (o *overlay) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.route(name)) }

func (o *overlay) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(o.route(name)) }
