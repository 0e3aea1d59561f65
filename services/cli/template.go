package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/gather"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
)

// template is what a PATH argument names, once parsed.
type template struct {
	*source.Source
	gather.Result
	inputs *modelv1.Inputs
}

// withTemplate parses the template at path, reads the inputs for it, and calls
// use if nothing is wrong with either.
func (a *app) withTemplate(path string, flags inputFlags, use func(*template) error) error {
	inputs, err := flags.read(&a.findings)
	if err != nil {
		return err
	}
	outside, err := a.outside()
	if err != nil {
		return err
	}
	opened, err := source.Open(path)
	if invalid, ok := errors.AsType[*source.InvalidError](err); ok {
		a.setOrigin(invalid.Root)
		a.findings.Add(invalid.Diagnostics...)
		return a.settle()
	}
	if err != nil {
		return err
	}
	defer opened.Close()
	t := &template{Source: opened, Result: gather.Parse(context.Background(), opened, outside), inputs: inputs}
	a.setOrigin(t.Root)
	a.gatheredFrom = t.Origin
	a.findings.Add(t.Warnings...)
	if t.Archive {
		t.Diagnostics = append(t.Diagnostics, t.MissingArtifacts(t.Files)...)
	}
	if err := a.report(t, t.Diagnostics); err != nil {
		return err
	}
	return use(t)
}

// report takes in the diagnostics of one stage. Warnings wait to be shown with
// those of later stages, which may repeat them; an error ends the command.
func (a *app) report(t *template, diagnostics []*modelv1.Diagnostic) error {
	diag.AddSourceLines(diagnostics, t.Files)
	a.findings.Add(diagnostics...)
	if a.findings.Errors() > 0 {
		return a.settle()
	}
	return nil
}

// pack gathers a template's files. The inputs file and the home hold secrets,
// and stay behind.
func (a *app) pack(t *template, flags inputFlags) (*modelv1.Package, error) {
	// Where no home can be found, there is none to leave out.
	home, _ := embedded.FindHome()
	return t.Package(source.Contents{
		Definitions: t.Definitions,
		Artifacts:   t.Artifacts,
		Private:     append(slices.Clone(flags.files), string(home)),
	}, &a.findings)
}
