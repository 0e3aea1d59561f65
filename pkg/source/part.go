package source

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// partsFolder is where a package keeps the packages that it has drawn from a catalog.
const partsFolder = "tutti-catalog/"

// PartFolder returns the place for a catalog's entry in any package that draws it in.
// It ends in the start of the entry's digest, so that no two contents share one.
func PartFolder(name, sum string) string {
	const nameLength, hashLength = 40, 12
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' {
			return r
		}
		return '-'
	}, name)
	hash, _ := digest.Hex(sum)
	return partsFolder + plain[:min(len(plain), nameLength)] + "-" + hash[:min(len(hash), hashLength)]
}

// SplitPart separates a path into the folder of the part that it lies in, or "", and the path from there.
func SplitPart(file string) (folder, rest string) {
	within, ok := strings.CutPrefix(file, partsFolder)
	name, rest, nested := strings.Cut(within, "/")
	if !ok || !nested {
		return "", file
	}
	return partsFolder + name, rest
}

// HasPart reports whether a package has drawn in the part that belongs in a folder.
func HasPart(pkg *modelv1.Package, folder string) bool {
	return slices.ContainsFunc(pkg.GetParts(), func(part *modelv1.Part) bool { return part.GetFolder() == folder })
}

// HasEdition reports whether a package has drawn in an entry of the same name as the one that belongs in a folder.
func HasEdition(pkg *modelv1.Package, folder string) bool {
	name := func(folder string) string { return folder[:max(0, strings.LastIndex(folder, "-"))] }
	return slices.ContainsFunc(pkg.GetParts(), func(part *modelv1.Part) bool { return name(part.GetFolder()) == name(folder) })
}

// WithPartsOf returns a package that also has those parts of an earlier one of which it has no edition.
func WithPartsOf(pkg, earlier *modelv1.Package) *modelv1.Package {
	joined := pkg
	for _, part := range earlier.GetParts() {
		if HasEdition(pkg, part.GetFolder()) {
			continue
		}
		kept := &modelv1.Package{Entry: part.GetEntry(), Others: part.GetOthers()}
		for _, file := range earlier.GetFiles() {
			if folder, rest := SplitPart(file.GetPath()); folder == part.GetFolder() {
				file = proto.CloneOf(file)
				file.Path = rest
				kept.Files = append(kept.Files, file)
			}
		}
		joined = WithPart(joined, part.GetFolder(), kept)
	}
	return joined
}

// WithPart returns a package that has another within it, in a folder that PartFolder has named.
func WithPart(pkg *modelv1.Package, folder string, other *modelv1.Package) *modelv1.Package {
	part := &modelv1.Part{Folder: folder, Entry: other.GetEntry(), Others: other.GetOthers()}
	files := slices.Clone(pkg.GetFiles())
	for _, file := range other.GetFiles() {
		moved := proto.CloneOf(file)
		moved.Path = folder + "/" + file.GetPath()
		files = append(files, moved)
	}
	slices.SortFunc(files, func(a, b *modelv1.File) int { return strings.Compare(a.GetPath(), b.GetPath()) })
	return &modelv1.Package{Entry: pkg.GetEntry(), Others: pkg.GetOthers(), Files: files, Parts: append(slices.Clone(pkg.GetParts()), part)}
}
