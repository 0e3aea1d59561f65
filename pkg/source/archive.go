package source

import (
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

// macResources is a folder that the macOS archiver adds to what it was given.
const macResources = "__MACOSX"

// maxLinkHops is how many links may lead to a file, one through another.
const maxLinkHops = 8

// item is what a zip or tar archive says of one of its members.
type item struct {
	name string
	mode fs.FileMode
	size uint64
	// target is where a link leads: from the link's folder, or from the top if it is hard.
	target string
	hard   bool
	open   func() (io.ReadCloser, error)
}

// index gathers an archive's members. Nothing is ever written under a member's
// name, and a link is looked up here alone, so an archive cannot reach outside itself.
type index struct {
	files       tree
	links       map[string]item
	items       int
	size        uint64
	diagnostics *diag.List
}

// openArchive indexes an archive with the reader for its format.
func openArchive(name string, read func(string, *index) (io.Closer, error), diagnostics *diag.List) (*Source, error) {
	x := &index{files: newTree(), links: map[string]item{}, diagnostics: diagnostics}
	closer, err := read(name, x)
	s := &Source{Files: x.files, Root: name, Archive: true, closer: closer}
	if err != nil || diagnostics.Errors() > 0 {
		return s, err
	}
	if x.resolveLinks(); diagnostics.Errors() > 0 {
		return s, nil
	}
	// People zip a package from outside its folder.
	if top := x.files["."].children; len(top) == 1 && top[0].IsDir() && !strings.EqualFold(top[0].Name(), metadataFolder) {
		s.Root = filepath.Join(s.Root, top[0].Name())
		if s.Files, err = fs.Sub(s.Files, top[0].Name()); err != nil {
			return s, err
		}
	}
	return s, s.findEntry(diagnostics)
}

// add takes in a member, and reports whether reading can go on.
func (x *index) add(it item) bool {
	name := path.Clean(memberName(it.name))
	known, isLink := x.files[name], x.links[name].name != ""
	switch x.items++; {
	case x.items > MaxFiles:
		return x.refuse(diag.LimitExceeded, "%v", errTooManyFiles)
	case len(name) > maxPathLength:
		return x.refuse(diag.LimitExceeded, "the path %.40q... is longer than %d bytes", name, maxPathLength)
	case !fs.ValidPath(name) || strings.HasPrefix(name[1:], ":/"):
		return x.refuse(diag.InvalidPackage, "the archive has a path that leads outside it: %q", it.name)
	case strings.ContainsRune(name, 0):
		return x.refuse(diag.InvalidPackage, "the archive has a name that no file can have: %q", it.name)
	case it.mode.IsDir() || strings.HasSuffix(memberName(it.name), "/") || isMacClutter(name):
		return x.count(it.size)
	case isLink || known != nil && !known.IsDir():
		return x.refuse(diag.InvalidPackage, "the archive has %q twice", name)
	case it.hard || it.mode.Type() == fs.ModeSymlink:
		x.links[name] = it
		return true
	case !it.mode.IsRegular():
		x.leaveOut(name, "it is not a regular file")
		return x.count(it.size)
	}
	return x.place(name, &member{size: it.size, executable: it.mode&0o100 != 0, open: it.open})
}

func (x *index) place(name string, file *member) bool {
	if clash := x.files.add(name, file); clash != "" {
		return x.refuse(diag.InvalidPackage, "the archive has %q both as a file and as a folder", clash)
	}
	if len(x.files)-1 > MaxFiles {
		return x.refuse(diag.LimitExceeded, "%v", errTooManyFiles)
	}
	return x.count(file.size)
}

// count can trust a declared size, as packages zip and tar hold members to it.
func (x *index) count(size uint64) bool {
	if x.size += min(size, MaxUnpackedSize+1); x.size > MaxUnpackedSize {
		return x.refuse(diag.LimitExceeded, "the archive unpacks to more than %d GiB", MaxUnpackedSize>>30)
	}
	return true
}

// resolveLinks makes each link a copy of the file that it leads to.
func (x *index) resolveLinks() {
	for _, name := range slices.Sorted(maps.Keys(x.links)) {
		target := name
		for range maxLinkHops {
			link, ok := x.links[target]
			if !ok {
				break
			}
			from := path.Dir(target)
			if target = path.Clean(memberName(link.target)); !link.hard && !path.IsAbs(target) {
				target = path.Join(from, target)
			}
		}
		if file := x.files[target]; file == nil || file.IsDir() {
			x.leaveOut(name, "it does not link to a file within the package")
		} else if !x.place(name, new(*file)) {
			return
		}
	}
}

func (x *index) refuse(code diag.Code, format string, args ...any) bool {
	x.diagnostics.Errorf(code, wholePackage(), format, args...)
	return false
}

func (x *index) damaged(cause error) {
	x.refuse(diag.InvalidPackage, "the archive is damaged: %v", cause)
}

func (x *index) leaveOut(name, why string) {
	x.diagnostics.Warnf(diag.FileLeftOut, wholePackage(), "%q is left out of the package: %s", name, why)
}

// memberName reads a name as archivers write it. Many write UTF-8 without saying
// so; anything else is code page 437 (zip's APPNOTE, appendix D).
func memberName(name string) string {
	if !utf8.ValidString(name) {
		// Every byte is a character in that code page.
		name, _ = charmap.CodePage437.NewDecoder().String(name)
	}
	return strings.ReplaceAll(name, `\`, "/")
}

func isMacClutter(name string) bool {
	base := path.Base(name)
	return base == ".DS_Store" || strings.HasPrefix(base, "._") || strings.Contains("/"+name, "/"+macResources+"/")
}
