// Package source presents a file, a folder or a CSAR as the parser and the
// orchestrator need it: as a file system with an entry, and as a Package.
package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// ErrByDigest is the result of reading a file whose content is not in its package.
var ErrByDigest = errors.New("its content was not sent with the package")

// FS returns the files of a package that Check has accepted. Every file can be
// stat'ed, and those that travel inline can be read.
func FS(pkg *modelv1.Package) fs.FS {
	files := packageFS{".": {name: "."}}
	for _, file := range pkg.GetFiles() {
		files.add(file.GetPath(), file)
	}
	return files
}

type packageFS map[string]*member

// add enters a file, or a folder if file is nil, and the folders above it.
func (p packageFS) add(name string, file *modelv1.File) *member {
	if known, ok := p[name]; ok {
		return known
	}
	added := &member{name: path.Base(name), file: file}
	p[name] = added
	parent := p.add(path.Dir(name), nil)
	parent.children = append(parent.children, fs.FileInfoToDirEntry(added))
	return added
}

func (p packageFS) Open(name string) (fs.File, error) {
	found, ok := p[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	unlisted := slices.SortedFunc(slices.Values(found.children), func(a, b fs.DirEntry) int {
		return strings.Compare(a.Name(), b.Name())
	})
	return &openMember{found, name, bytes.NewReader(found.file.GetContent()), unlisted}, nil
}

// member is a file or a folder of a package, and its own fs.FileInfo.
type member struct {
	name     string
	file     *modelv1.File
	children []fs.DirEntry
}

func (m *member) Name() string       { return m.name }
func (m *member) Size() int64        { return int64(m.file.GetSize()) }
func (m *member) ModTime() time.Time { return time.Time{} }
func (m *member) IsDir() bool        { return m.file == nil }
func (m *member) Sys() any           { return nil }

func (m *member) Mode() fs.FileMode {
	switch {
	case m.IsDir():
		return fs.ModeDir | 0o555
	case m.file.GetExecutable():
		return 0o555
	}
	return 0o444
}

type openMember struct {
	*member
	path     string
	content  *bytes.Reader
	unlisted []fs.DirEntry
}

func (o *openMember) Stat() (fs.FileInfo, error) { return o.member, nil }
func (o *openMember) Close() error               { return nil }

func (o *openMember) Read(buffer []byte) (int, error) {
	switch {
	case o.IsDir():
		return 0, &fs.PathError{Op: "read", Path: o.path, Err: errors.New("is a directory")}
	case o.file.Content == nil && o.Size() > 0:
		return 0, &fs.PathError{Op: "read", Path: o.path, Err: ErrByDigest}
	}
	return o.content.Read(buffer)
}

func (o *openMember) ReadDir(count int) ([]fs.DirEntry, error) {
	switch {
	case !o.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: o.path, Err: errors.New("not a directory")}
	case count > 0 && len(o.unlisted) == 0:
		return nil, io.EOF
	case count <= 0 || count > len(o.unlisted):
		count = len(o.unlisted)
	}
	listed := o.unlisted[:count:count]
	o.unlisted = o.unlisted[count:]
	return listed, nil
}
