// Package completetest makes packages and models for the tests of later stages,
// with the real parser, processor and resolver.
package completetest

import (
	"context"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// T is what a test and a property test have in common.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Compile returns the model and the package of files that include a service.yaml.
func Compile(t T, files []txtar.File) (*modelv1.Model, *modelv1.Package) {
	t.Helper()
	model, pkg, diagnostics := Complete(t, files, complete.Options{})
	if model == nil {
		t.Fatalf("completing: %v", diagnostics)
	}
	return model, pkg
}

// Complete is Compile with options. The model is nil if any diagnostic is an error.
func Complete(t T, files []txtar.File, options complete.Options) (*modelv1.Model, *modelv1.Package, []*modelv1.Diagnostic) {
	t.Helper()
	template, pkg := Parse(t, files)
	model, diagnostics, err := complete.Complete(context.Background(), template, &modelv1.Inputs{}, resolve.Local{}, options)
	if err != nil {
		t.Fatalf("completing: %v", err)
	}
	return model, pkg, diagnostics
}

// Parse returns the template and the package of files that include a service.yaml.
func Parse(t T, files []txtar.File) (*modelv1.Template, *modelv1.Package) {
	t.Helper()
	pkg := &modelv1.Package{Entry: "service.yaml"}
	for _, file := range files {
		pkg.Files = append(pkg.Files, &modelv1.File{
			Path: file.Name, Content: append([]byte{}, file.Data...), Size: uint64(len(file.Data)), Digest: digest.Of(file.Data),
		})
	}
	slices.SortFunc(pkg.GetFiles(), func(a, b *modelv1.File) int { return strings.Compare(a.GetPath(), b.GetPath()) })
	parsed := parser.Parse(source.FS(pkg), pkg.GetEntry(), parser.Options{})
	if parsed.Template == nil {
		t.Fatalf("parsing: %v", parsed.Diagnostics)
	}
	for _, file := range pkg.GetFiles() {
		file.Definition = slices.Contains(parsed.Definitions, file.GetPath())
		if textfile.IsScript(file.GetPath()) && textfile.NeedsCleaning(file.GetContent()) {
			file.CleanedDigest = digest.Of(textfile.CleanScript(file.GetContent()))
		}
	}
	return parsed.Template, pkg
}
