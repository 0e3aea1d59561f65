package source

import (
	"io/fs"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// maxPathLength is the longest path, in bytes, that a host could create.
const maxPathLength = 4096

// Check refuses, with fault.ErrInvalid, a package that came with a request and
// could not be unpacked as it describes itself.
func Check(pkg *modelv1.Package) error {
	paths := make(map[string]bool, len(pkg.GetFiles()))
	for _, file := range pkg.GetFiles() {
		if err := checkFile(file); err != nil {
			return err
		}
		if paths[file.GetPath()] {
			return fault.Newf(fault.ErrInvalid, "the package has %q twice", file.GetPath())
		}
		paths[file.GetPath()] = true
	}
	files := newTree()
	for _, file := range pkg.GetFiles() {
		if clash := files.add(file.GetPath(), inlineMember(file)); clash != "" {
			return fault.Newf(fault.ErrInvalid, "the package has %q both as a file and as a folder", clash)
		}
		if len(files)-1 > MaxFiles {
			return errTooManyFiles
		}
	}
	if !paths[pkg.GetEntry()] {
		return fault.Newf(fault.ErrInvalid, "the package lacks its entry, %q", pkg.GetEntry())
	}
	for _, part := range pkg.GetParts() {
		entry := part.GetFolder() + "/" + part.GetEntry()
		if folder, _ := SplitPart(entry); folder != part.GetFolder() || !paths[entry] {
			return fault.Newf(fault.ErrInvalid, "the package lacks the entry of a part, %q, under %s", entry, partsFolder)
		}
	}
	return nil
}

func checkFile(file *modelv1.File) error {
	name := file.GetPath()
	if len(name) > maxPathLength {
		return fault.Newf(fault.ErrInvalid, "the path %.40q... is longer than %d bytes", name, maxPathLength)
	}
	if !fs.ValidPath(name) || name == "." || strings.ContainsRune(name, 0) {
		return fault.Newf(fault.ErrInvalid, "%q is not a plain path within the package", name)
	}
	if _, ok := digest.Hex(file.GetDigest()); !ok {
		return fault.Newf(fault.ErrInvalid, "%q has a malformed digest", name)
	}
	if file.Content != nil && (uint64(len(file.Content)) != file.GetSize() || digest.Of(file.Content) != file.GetDigest()) {
		return fault.Newf(fault.ErrInvalid, "the content of %q does not match its size and digest", name)
	}
	return nil
}
