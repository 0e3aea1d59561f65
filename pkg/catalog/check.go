package catalog

import (
	"io/fs"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/normalize"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Check reports what keeps a package with a valid template out of a catalog.
func Check(template *modelv1.Template, pkg *modelv1.Package, diagnostics *diag.List) {
	if len(Offers(template)) == 0 {
		diagnostics.Errorf(diag.NoSubstitutionMappings, template.GetRange(), "this template has no substitution mappings, so it can stand in for no node").
			Hintf("give its topology substitution_mappings with a node_type")
	}
	files := source.FS(pkg)
	for _, artifact := range normalize.Artifacts(template) {
		if _, err := fs.Stat(files, artifact.GetFile()); err != nil {
			diagnostics.Errorf(diag.MissingArtifact, artifact.GetRange(), "the package has no file %q", artifact.GetFile())
		}
	}
}
