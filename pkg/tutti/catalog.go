package tutti

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/catalog"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	"github.com/tutti-tosca/tutti/pkg/gather"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// part is a package that a service has drawn from a catalog.
type part struct {
	*Service
	folder string
	pkg    *modelv1.Package
}

// drawFromCatalog joins to the template each entry that it could use, and those that these could.
func (s *Service) drawFromCatalog(ctx context.Context, options Options) error {
	if len(catalog.Needs(s.Template)) == 0 {
		return nil
	}
	var diagnostics diag.List
	candidates, err := scan(options.Catalog, &diagnostics)
	if err != nil {
		return err
	}
	var stored []*catalogv1.Entry
	if options.Stored != nil {
		if stored, err = options.Stored(); err != nil {
			return err
		}
	}
	options.Catalog = nil
	needs := catalog.Needs(s.Template, stored...)
	joiner := catalog.NewJoiner(s.Template, s.Files)
	for sought := 0; sought < len(needs); needs = catalog.Needs(s.Template, stored...) {
		sought = len(needs)
		var left []catalog.Candidate
		for _, candidate := range candidates {
			settled := false
			if candidate.MayMeet(needs) {
				if settled, err = s.draw(ctx, candidate.Path, needs, options, joiner, &diagnostics); err != nil {
					return err
				}
			}
			if !settled {
				left = append(left, candidate)
			}
		}
		candidates = left
	}
	diag.AddSourceLines(diagnostics.All(), s.Files)
	s.Diagnostics = append(s.Diagnostics, diagnostics.All()...)
	return nil
}

func scan(folders []string, diagnostics *diag.List) (all []catalog.Candidate, err error) {
	for _, folder := range folders {
		if folder, err = filepath.Abs(folder); err != nil {
			return nil, err
		}
		candidates, err := catalog.Scan(folder, diagnostics)
		if err != nil {
			return nil, err
		}
		all = append(all, candidates...)
	}
	return all, nil
}

// draw parses a candidate in full. It reports false if the candidate is sound, and meets none of the needs.
func (s *Service) draw(ctx context.Context, path string, needs []string, options Options, joiner *catalog.Joiner, diagnostics *diag.List) (bool, error) {
	entry, err := Open(ctx, path, options)
	switch {
	case err != nil:
		return false, err
	case entry.Template == nil:
		entry.reportOnDisk(entry.Diagnostics, diagnostics)
		return true, entry.Close()
	case !catalog.Meets(catalog.Offers(entry.Template), needs):
		return false, entry.Close()
	}
	var leftOut diag.List
	pkg, err := entry.Pack(&leftOut)
	if err != nil {
		return false, errors.Join(err, entry.Close())
	}
	entry.reportOnDisk(leftOut.All(), diagnostics)
	_, sum, err := digest.Marshal(source.Definitions(pkg))
	folder := source.PartFolder(NameOf(path), sum)
	if err != nil || slices.ContainsFunc(s.parts, func(p part) bool { return p.folder == folder }) {
		return true, errors.Join(err, entry.Close())
	}
	s.parts = append(s.parts, part{entry, folder, pkg})
	s.Files = gather.Mount(s.Files, folder, entry.Files)
	joiner.Join(folder, pkg, entry.Result.Result, diagnostics)
	return true, nil
}

// reportOnDisk passes on findings about files that are in no part, by their absolute paths.
func (s *Service) reportOnDisk(findings []*modelv1.Diagnostic, diagnostics *diag.List) {
	locate := func(at *modelv1.Range) {
		if at != nil {
			at.File = s.absolute(at.GetFile())
		}
	}
	for _, d := range findings {
		locate(d.GetRange())
		for _, related := range d.GetRelated() {
			locate(related.GetRange())
		}
	}
	diagnostics.Add(findings...)
}

func (s *Service) absolute(file string) string {
	if file = s.Origin(file); artifact.IsURL(file) || filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(s.Root, filepath.FromSlash(file))
}

// NameOf returns the name that a file, a folder or a CSAR has in a catalog, unless it is given one.
func NameOf(path string) string {
	name := filepath.Base(path)
	for _, extension := range []string{".yaml", ".yml", ".json", ".tosca", ".csar", ".zip", ".tgz", ".gz", ".tar"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// Origin returns the URL or the absolute path that a file of the package was
// drawn in from. Any other file it returns as it is.
func (s *Service) Origin(file string) string {
	folder, rest := source.SplitPart(file)
	for _, p := range s.parts {
		if p.folder == folder {
			return p.absolute(rest)
		}
	}
	return s.Result.Origin(file)
}

// Parts returns the root on disk of each package that was drawn from the catalog, by its folder in this one.
func (s *Service) Parts() map[string]string {
	roots := map[string]string{}
	for _, p := range s.parts {
		roots[p.folder] = p.Root
	}
	return roots
}
