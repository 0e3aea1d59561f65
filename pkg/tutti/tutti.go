// Package tutti reads TOSCA service templates for Go programs, as `tutti validate`
// and `tutti compile` do. It needs no server, and runs nothing that a template names.
//
// A mistake in a template or its inputs is a diagnostic, which package diag
// renders. An error is for I/O. Package export writes templates and models in the
// format of docs/model.md.
package tutti

import (
	"context"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/complete"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fetch"
	"github.com/tutti-tosca/tutti/pkg/gather"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/sol004"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Options say what a template may draw on besides its own files. The zero value allows nothing.
type Options struct {
	// ProfilePath lists folders in which to look for profiles and missing imports.
	ProfilePath []string
	// Fetch gets the imports that are URLs.
	Fetch *fetch.Client
	// Catalog lists folders in which to look for templates that can stand in for nodes.
	Catalog []string
	// Stored lists the catalog of the orchestrator that is to get the package, whose
	// entries may need templates from those folders. It may be nil.
	Stored func() ([]*catalogv1.Entry, error)
	// Private lists files and folders that Pack leaves out, though they lie within a package.
	Private []string
	// Trust has the roots that must vouch for the package. With none, a signed CSAR is refused.
	Trust *x509.CertPool
}

// Service is a service template that has been read: its files, its normalized
// Template, and its Diagnostics. The Template is nil if any of those is an error.
type Service struct {
	*source.Source
	gather.Result
	// Seal tells of the package's signature and manifest.
	Seal sol004.Seal

	parts   []part
	private []string
	// downloads is a temporary folder with the artifacts that were fetched.
	downloads string
}

// Open reads and checks a TOSCA file, a folder or a CSAR. The caller closes the result.
func Open(ctx context.Context, path string, options Options) (*Service, error) {
	outside := gather.Outside{Client: options.Fetch}
	for _, folder := range options.ProfilePath {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			return nil, err
		}
		outside.ProfilePath = append(outside.ProfilePath, absolute)
	}
	opened, seal, err := sol004.Open(path, options.Trust)
	if invalid, ok := errors.AsType[*source.InvalidError](err); ok {
		s := &Service{Source: &source.Source{Root: invalid.Root}}
		s.Diagnostics = invalid.Diagnostics
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	s := &Service{Source: opened, Result: gather.Parse(ctx, opened, outside), Seal: seal, private: options.Private}
	if s.Archive {
		s.Diagnostics = append(s.Diagnostics, s.MissingArtifacts(s.Files)...)
	}
	diag.AddSourceLines(s.Diagnostics, s.Files)
	s.Diagnostics = append(s.Diagnostics, s.Warnings...)
	if len(options.Catalog) > 0 && !diag.HasErrors(s.Diagnostics) {
		if err := s.drawFromCatalog(ctx, options); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	if diag.HasErrors(s.Diagnostics) {
		s.Template = nil
	}
	return s, nil
}

// Compile returns the instance model for some inputs, and what was found on the
// way there. The model is nil if any diagnostic is an error. It holds sensitive
// values as they are, with their mark.
func (s *Service) Compile(ctx context.Context, inputs *modelv1.Inputs) (*modelv1.Model, []*modelv1.Diagnostic, error) {
	if s.Template == nil {
		return nil, s.Diagnostics, nil
	}
	model, diagnostics, err := complete.Complete(ctx, s.Template, inputs, resolve.Local{}, complete.Options{})
	diag.AddSourceLines(diagnostics, s.Files)
	return model, diagnostics, err
}

// Pack gathers the files that a deployment needs, with what was drawn from the catalog.
// It leaves out Options.Private, and any further private files.
func (s *Service) Pack(diagnostics *diag.List, private ...string) (*modelv1.Package, error) {
	pkg, err := s.Package(source.Contents{Definitions: s.Definitions, Artifacts: s.Artifacts, Private: slices.Concat(s.private, private)}, diagnostics)
	if err != nil {
		return nil, err
	}
	for _, p := range s.parts {
		pkg = source.WithPart(pkg, p.folder, p.pkg)
	}
	return pkg, nil
}

// Close releases the service's files, and those of the catalog.
func (s *Service) Close() error {
	err := errors.Join(s.Source.Close(), s.Seal.Release(), os.RemoveAll(s.downloads))
	for _, p := range s.parts {
		err = errors.Join(err, p.Close())
	}
	return err
}
