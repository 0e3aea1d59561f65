// Package sol004 opens a package and checks its digests and signatures, as ETSI
// GS NFV-SOL 004 has them.
package sol004

import (
	"crypto/x509"
	"errors"
	"os"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Seal is what the checks found out about a package.
type Seal struct {
	// Signer is nil for an unsigned package.
	Signer *x509.Certificate
	// Wrapped is a CSAR that came in an outer zip, beside its signature (option 2).
	Wrapped bool
	// ArtifactSets gives the non-MANO artifact set of each file that is in one.
	ArtifactSets map[string]string

	// unwrapped is a temporary copy of the inner CSAR.
	unwrapped string
}

// Release removes what Open has unpacked. It follows the closing of the source.
func (s Seal) Release() error { return os.RemoveAll(s.unwrapped) }

// Open is [source.Open] with the checks, whose failures come as a [source.InvalidError].
// With roots, the package must be signed. Without, it must not be, and only a
// CSAR is checked: a folder is work in progress.
func Open(path string, roots *x509.CertPool) (*source.Source, Seal, error) {
	c := &checker{roots: roots}
	opened, err := source.Open(path)
	if invalid, ok := errors.AsType[*source.InvalidError](err); ok {
		opened, err = c.unwrap(path, invalid)
	}
	if err != nil {
		return nil, Seal{}, errors.Join(err, c.seal.Release())
	}
	if !opened.Archive && roots == nil {
		return opened, Seal{}, nil
	}
	if c.files = opened.Files; !opened.Loose() {
		c.checkContents(opened)
	}
	if roots != nil && c.seal.Signer == nil && c.findings.Errors() == 0 {
		c.findings.Errorf(diag.Unsigned, &modelv1.Range{File: "."}, "the package is not signed, and there are trust roots").
			Hintf("ask its provider for a signed package")
	}
	diag.AddSourceLines(c.findings.All(), opened.Files)
	if opened.Warnings = append(opened.Warnings, c.findings.All()...); c.findings.Errors() > 0 {
		return nil, Seal{}, errors.Join(&source.InvalidError{Root: opened.Root, Diagnostics: opened.Warnings}, opened.Close(), c.seal.Release())
	}
	return opened, c.seal, nil
}
