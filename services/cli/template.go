package cli

import (
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/tutti"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
)

// template is what a PATH argument names, once parsed.
type template struct {
	*tutti.Service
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
	// The inputs file and the home hold secrets. Where no home can be found, there is none to leave out.
	home, _ := embedded.FindHome()
	outside.Private = append(slices.Clone(flags.files), string(home))
	service, err := tutti.Open(context.Background(), path, outside)
	if err != nil {
		return err
	}
	defer service.Close()
	a.setOrigin(service.Root)
	a.gatheredFrom = service.Origin
	if err := a.stopOnErrors(service.Diagnostics...); err != nil {
		return err
	}
	return use(&template{Service: service, inputs: inputs})
}

// report takes in the diagnostics of one stage. An error ends the command.
func (a *app) report(t *template, diagnostics []*modelv1.Diagnostic) error {
	diag.AddSourceLines(diagnostics, t.Files)
	return a.stopOnErrors(diagnostics...)
}

// packToRun gathers all that a deployment needs, the artifacts at URLs included.
func (a *app) packToRun(t *template, private ...string) (*modelv1.Package, error) {
	// An interrupt must not leave a large download behind.
	ctx, stop := untilSignal(context.Background())
	diagnostics, err := t.FetchArtifacts(ctx, t.inputs)
	stop()
	if err != nil {
		return nil, err
	}
	if err := a.report(t, diagnostics); err != nil {
		return nil, err
	}
	pkg, err := t.Pack(&a.findings, private...)
	if err == nil && t.IsOf(pkg) {
		a.parsed.Set(pkg, t.Template)
	}
	return pkg, err
}
