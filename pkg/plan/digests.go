package plan

import (
	"fmt"
	"path"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Digests returns the digest of each file of a package, as of gives it, and of each folder, by path.
// Two folders have the same digest if they hold the same, wherever they are.
func Digests(pkg *modelv1.Package, of func(*modelv1.File) string) map[string]string {
	digests, listings := map[string]string{}, map[string][]byte{}
	for _, file := range pkg.GetFiles() {
		digests[file.GetPath()] = of(file)
		for folder := path.Dir(file.GetPath()); folder != "." && folder != "/"; folder = path.Dir(folder) {
			listings[folder] = fmt.Appendf(listings[folder], "%q %s\n", strings.TrimPrefix(file.GetPath(), folder), of(file))
		}
	}
	for folder, listing := range listings {
		digests[folder] = digest.Of(listing)
	}
	return digests
}
