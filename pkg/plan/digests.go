package plan

import (
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// digests remembers what paths hold, by package.
type digests map[packagePath]string

type packagePath struct {
	pkg  *modelv1.Package
	path string
}

// of returns a text that is the same for two files or folders with the same content.
func (d digests) of(pkg *modelv1.Package, path string) string {
	content, known := d[packagePath{pkg, path}]
	if known {
		return content
	}
	var listing strings.Builder
	for _, file := range pkg.GetFiles() {
		if rest, ok := strings.CutPrefix(file.GetPath(), path); ok && (rest == "" || rest[0] == '/') {
			listing.WriteString(rest + " " + file.GetDigest() + "\n")
		}
	}
	d[packagePath{pkg, path}] = listing.String()
	return listing.String()
}
