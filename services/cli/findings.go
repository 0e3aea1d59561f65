package cli

import (
	"fmt"
	"io"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// showFindings prints the diagnostics gathered so far, or puts them in the
// document. It returns how many are errors.
func (a *app) showFindings() int {
	findings := diag.Grade(a.findings.All(), a.strict)
	a.findings = diag.List{}
	switch {
	case a.github:
		for _, finding := range findings {
			_, _ = io.WriteString(a.stdout, diag.Renderer{Locate: a.locate}.GitHub(finding))
		}
	case !a.json || a.printed:
		a.stderr.Diagnostics(findings)
	case len(findings) > 0:
		a.document["diagnostics"] = marshaler(func() ([]byte, error) { return diag.Renderer{Locate: a.locate}.JSON(findings) })
	}
	var distinct diag.List
	distinct.Add(findings...)
	return distinct.Errors()
}

// settle shows the diagnostics, and ends the command if any is an error.
func (a *app) settle() error {
	a.document["diagnostics"] = []any{}
	if count := a.showFindings(); count > 0 {
		return fmt.Errorf("found %s", view.Count(count, "problem"))
	}
	return nil
}

// stopOnErrors settles if an error has been found. Warnings wait to be shown with
// those of later stages, which may repeat them.
func (a *app) stopOnErrors(diagnostics ...*modelv1.Diagnostic) error {
	if a.findings.Add(diagnostics...); a.findings.Errors() > 0 {
		return a.settle()
	}
	return nil
}
