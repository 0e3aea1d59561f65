package source

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Definitions returns the package with the content of its definitions alone,
// which is all that parsing and planning read.
func Definitions(pkg *modelv1.Package) *modelv1.Package {
	slim := &modelv1.Package{Entry: pkg.GetEntry(), Others: pkg.GetOthers(), Parts: pkg.GetParts()}
	for _, file := range pkg.GetFiles() {
		if !file.GetDefinition() {
			file = &modelv1.File{
				Path: file.GetPath(), Digest: file.GetDigest(), CleanedDigest: file.GetCleanedDigest(),
				Size: file.GetSize(), Executable: file.GetExecutable(),
			}
		}
		slim.Files = append(slim.Files, file)
	}
	return slim
}
