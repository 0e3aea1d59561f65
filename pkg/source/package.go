package source

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// Limits on a package.
const (
	MaxFiles        = 100_000
	MaxUnpackedSize = 64 << 30
)

// Files other than definitions travel inline if they are small, until the
// request has grown by maxInlineTotal.
const (
	maxInlineFile  = 64 << 10
	maxInlineTotal = 4 << 20
)

// maxCleanedScript is the size up to which a script gets a cleaned digest.
const maxCleanedScript = 1 << 20

var errTooManyFiles = fault.Newf(fault.ErrInvalid, "the package has more than %d files", MaxFiles)

// Contents says what the parser found that a template needs.
type Contents struct {
	// Definitions are the TOSCA files that were read.
	Definitions []string
	// Artifacts are the files and folders that they name, present or not.
	Artifacts []string
	// Private are files and folders on disk, such as the inputs file, that stay
	// behind even if they lie within the package's folder.
	Private []string
}

// Package gathers the files: for a loose file, only what it needs; otherwise
// all but the folders of version control. What it cannot take gets a warning.
func (s *Source) Package(contents Contents, diagnostics *diag.List) (*modelv1.Package, error) {
	g := gatherer{files: s.Files, found: map[string]fs.FileInfo{}, diagnostics: diagnostics}
	for _, name := range contents.Private {
		if info, err := os.Stat(name); err == nil {
			g.private = append(g.private, info)
		}
	}
	tops := slices.Concat([]string{s.Entry}, contents.Definitions, contents.Artifacts)
	if !s.loose {
		tops = append(tops, ".")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(tops))) {
		// The planner reports a missing artifact, at the line that names it.
		if info, err := fs.Stat(s.Files, name); err == nil {
			if err := g.add(name, info, nil); err != nil {
				return nil, err
			}
		}
	}

	definitions := map[string]bool{s.Entry: true}
	for _, name := range contents.Definitions {
		definitions[name] = true
	}
	pkg := &modelv1.Package{Entry: s.Entry, Others: s.Others}
	room := int64(maxInlineTotal)
	for _, name := range slices.Sorted(maps.Keys(g.found)) {
		info := g.found[name]
		file := &modelv1.File{
			Path:       name,
			Definition: definitions[name] || IsMetadata(name),
			Executable: info.Mode()&0o100 != 0,
		}
		inline := definitions[name]
		if !inline && info.Size() <= min(maxInlineFile, room) {
			inline, room = true, room-info.Size()
		}
		if err := s.fill(file, inline, textfile.IsScript(name) && info.Size() <= maxCleanedScript); err != nil {
			return nil, err
		}
		pkg.Files = append(pkg.Files, file)
	}
	return pkg, nil
}

// IsMetadata reports whether a path is that of a package's own metadata.
func IsMetadata(name string) bool {
	return name == metadataFile || strings.HasPrefix(name, metadataFolder+"/")
}

// fill gives a file its size and digests, and its content if it travels inline.
func (s *Source) fill(file *modelv1.File, inline, script bool) error {
	reader, err := s.Files.Open(file.GetPath())
	if err != nil {
		return err
	}
	defer reader.Close()
	hasher, content := digest.NewHasher(), bytes.NewBuffer([]byte{})
	var sink io.Writer = hasher
	if inline || script {
		sink = io.MultiWriter(hasher, content)
	}
	size, err := io.Copy(sink, reader)
	if err != nil {
		return &fs.PathError{Op: "read", Path: file.GetPath(), Err: err}
	}
	file.Size, file.Digest = uint64(size), hasher.Digest()
	if inline {
		file.Content = content.Bytes()
	}
	if script {
		if cleaned := textfile.CleanScript(content.Bytes()); len(cleaned) != content.Len() {
			file.CleanedDigest = digest.Of(cleaned)
		}
	}
	return nil
}

// gatherer walks folders, following links as far as the file system allows.
type gatherer struct {
	files       fs.FS
	private     []fs.FileInfo
	found       map[string]fs.FileInfo
	visited     int
	diagnostics *diag.List
}

func (g *gatherer) add(name string, info fs.FileInfo, above []fs.FileInfo) error {
	switch {
	case info.Mode().IsRegular():
		g.found[name] = info
	case !info.IsDir():
		g.leaveOut(name, "it is not a regular file")
	case containsFile(above, info):
		g.leaveOut(name, "it links to a folder that contains it")
	default:
		return g.addFolder(name, append(above, info))
	}
	return nil
}

func (g *gatherer) addFolder(folder string, above []fs.FileInfo) error {
	entries, err := fs.ReadDir(g.files, folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if slices.Contains([]string{".git", ".hg", ".svn", ".bzr", ".jj", macResources}, entry.Name()) {
			continue
		}
		name := path.Join(folder, entry.Name())
		if !utf8.ValidString(name) {
			g.leaveOut(name, "its name is not UTF-8")
			continue
		}
		if g.visited++; g.visited > MaxFiles {
			return errTooManyFiles
		}
		switch info, err := fs.Stat(g.files, name); {
		case err != nil && entry.Type() == fs.ModeSymlink:
			g.leaveOut(name, "it does not link to a file within the package")
		case err != nil:
			return err
		case !containsFile(g.private, info):
			if err := g.add(name, info, above); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *gatherer) leaveOut(name, why string) {
	g.diagnostics.Warnf(diag.FileLeftOut, &modelv1.Range{File: strings.ToValidUTF8(name, "\ufffd")}, "left out of the package: %s", why)
}

func containsFile(infos []fs.FileInfo, info fs.FileInfo) bool {
	return slices.ContainsFunc(infos, func(other fs.FileInfo) bool { return os.SameFile(other, info) })
}

// InlineFile returns a file that carries its content.
func InlineFile(path string, content []byte) *modelv1.File {
	return &modelv1.File{Path: path, Size: uint64(len(content)), Digest: digest.Of(content), Content: content}
}
