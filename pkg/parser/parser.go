// Package parser turns the TOSCA files of a package into a normalized template.
//
// The work is a pipeline, with a package for each stage:
//
//   - grammar decodes a file's YAML into the declarations of package syntax,
//     which have one form for every version of TOSCA.
//   - namespace follows imports, and says what a name means in each file.
//   - link flattens types, by derivation and refinement.
//   - normalize applies the topology to those types.
//   - check finds the mistakes in functions that need no inputs to show.
//
// Each stage reports what is wrong and hands on the rest, so that one run finds every problem.
package parser

import (
	"io/fs"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/normalize"
)

// Options says where imports may come from. With the zero value they are all in the package.
type Options = namespace.Options

// Result is what Parse finds.
type Result struct {
	// Template is nil if any diagnostic is an error.
	Template    *modelv1.Template
	Diagnostics []*modelv1.Diagnostic
	// Definitions names the TOSCA files that were read, the entry first.
	Definitions []string
	// Artifacts holds the paths that the template's artifacts and
	// implementations name, whether or not the package has them.
	Artifacts []string
	// Gathered is what the package must gain, to be read alike with no Options.
	Gathered namespace.Gathered

	localArtifacts []*modelv1.Artifact
}

// Parse reads the file entry and its imports. It is safe for concurrent use.
func Parse(files fs.FS, entry string, options Options) Result {
	return parse(files, entry, options, subtopologies{entry: nil})
}

func parse(files fs.FS, entry string, options Options, subs subtopologies) Result {
	var diagnostics diag.List
	outermost := len(subs) == 1
	set := namespace.Load(files, entry, options, &diagnostics)
	if set.Entry == nil {
		return Result{Diagnostics: diagnostics.All(), Definitions: set.Paths}
	}
	linker := link.New(set, &diagnostics)
	template := normalize.Template(set, linker, &diagnostics)
	result := Result{Definitions: set.Paths}
	result.setArtifacts(normalize.Artifacts(template))
	checkSubtopologies(files, set.Beside(), subs, normalize.Processors(linker, template), &result, &diagnostics)
	result.Gathered = set.Gathered()
	template.Secrets = append(linker.Secrets(), set.Secrets...)
	if outermost {
		subs.join(template, &diagnostics)
	}
	result.Diagnostics = diagnostics.All()
	diag.Withhold(result.Diagnostics, template.Secrets)
	if diagnostics.Errors() == 0 {
		result.Template = template
	}
	return result
}
