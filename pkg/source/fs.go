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
	files := newTree()
	for _, file := range pkg.GetFiles() {
		files.add(file.GetPath(), inlineMember(file))
	}
	return files
}

func inlineMember(file *modelv1.File) *member {
	return &member{size: file.GetSize(), executable: file.GetExecutable(), open: func() (io.ReadCloser, error) {
		if file.Content == nil && file.GetSize() > 0 {
			return nil, ErrByDigest
		}
		return io.NopCloser(bytes.NewReader(file.GetContent())), nil
	}}
}

// tree is a file system made from a list of files: a package's or an archive's.
type tree map[string]*member

func newTree() tree { return tree{".": {name: "."}} }

// add enters a member and the folders above it. If a path would be both a file
// and a folder, it returns that path.
func (t tree) add(name string, added *member) (clash string) {
	if known, ok := t[name]; ok {
		if known.IsDir() && added.IsDir() {
			return ""
		}
		return name
	}
	folder := "."
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		folder = name[:slash]
	}
	if clash = t.add(folder, &member{}); clash == "" {
		added.name, t[name] = path.Base(name), added
		t[folder].children = append(t[folder].children, fs.FileInfoToDirEntry(added))
	}
	return clash
}

func (t tree) Open(name string) (fs.File, error) {
	found, ok := t[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return &openMember{member: found, path: name}, nil
}

// member is a file or a folder of a tree, and its own fs.FileInfo.
type member struct {
	name       string
	size       uint64
	executable bool
	// open is nil for a folder.
	open     func() (io.ReadCloser, error)
	children []fs.DirEntry
}

func (m *member) Name() string       { return m.name }
func (m *member) Size() int64        { return int64(m.size) }
func (m *member) ModTime() time.Time { return time.Time{} }
func (m *member) IsDir() bool        { return m.open == nil }
func (m *member) Sys() any           { return nil }

func (m *member) Mode() fs.FileMode {
	switch {
	case m.IsDir():
		return fs.ModeDir | 0o555
	case m.executable:
		return 0o555
	}
	return 0o444
}

// openMember does no work until it is read, so that Stat is cheap.
type openMember struct {
	*member
	path    string
	content io.ReadCloser
	listed  int
}

func (o *openMember) Stat() (fs.FileInfo, error) { return o.member, nil }

func (o *openMember) Close() error {
	if o.content == nil {
		return nil
	}
	return o.content.Close()
}

func (o *openMember) Read(buffer []byte) (n int, err error) {
	if o.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: o.path, Err: errors.New("is a directory")}
	}
	if o.content == nil {
		if o.content, err = o.open(); err != nil {
			return 0, &fs.PathError{Op: "read", Path: o.path, Err: err}
		}
	}
	return o.content.Read(buffer)
}

func (o *openMember) ReadDir(count int) ([]fs.DirEntry, error) {
	unlisted := o.children[o.listed:]
	switch {
	case !o.IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: o.path, Err: errors.New("not a directory")}
	case count > 0 && len(unlisted) == 0:
		return nil, io.EOF
	case count <= 0 || count > len(unlisted):
		count = len(unlisted)
	}
	o.listed += count
	return slices.Clone(unlisted[:count]), nil
}
