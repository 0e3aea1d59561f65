package parser

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func (r *Result) setArtifacts(artifacts []*modelv1.Artifact) {
	paths := map[string]bool{}
	for _, artifact := range artifacts {
		paths[artifact.GetFile()] = true
	}
	r.Artifacts, r.localArtifacts = slices.Sorted(maps.Keys(paths)), artifacts
}

// MissingArtifacts reports each artifact whose file is not among files. That is
// a fault in a CSAR, while a template at work may still be waiting for its build.
func (r *Result) MissingArtifacts(files fs.FS) []*modelv1.Diagnostic {
	var diagnostics diag.List
	for _, artifact := range r.localArtifacts {
		if _, err := fs.Stat(files, artifact.GetFile()); err != nil && !r.isSoftwareImage(artifact) {
			diagnostics.Errorf(diag.MissingArtifact, artifact.GetRange(), "the package has no file %q", artifact.GetFile())
		}
	}
	return diagnostics.All()
}

// isSoftwareImage reports whether an artifact is a VNF's image, which a provider has by its name.
func (r *Result) isSoftwareImage(artifact *modelv1.Artifact) bool {
	lineage := append([]string{artifact.GetType()}, r.Template.GetTypes().GetArtifact()[artifact.GetType()].GetAncestors()...)
	return slices.ContainsFunc(lineage, func(name string) bool { return strings.HasPrefix(name, "tosca.artifacts.nfv.SwImage") })
}
