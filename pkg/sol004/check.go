package sol004

import (
	"crypto"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// maxHeld is the most bytes of a manifest, a signature or a certificate.
const maxHeld = 16 << 20

type checker struct {
	roots    *x509.CertPool
	files    fs.FS
	findings diag.List
	seal     Seal
	// certificate is the path of the package's own.
	certificate string
	// covered are the files that the manifest vouches for, and the signatures themselves.
	covered map[string]bool
	// sums keeps a file that is listed many times from being read as often.
	sums map[hashed][]byte
}

type hashed struct {
	name      string
	algorithm crypto.Hash
}

func (c *checker) checkContents(s *source.Source) {
	c.certificate = companion(s, "Certificate", ".cert").Value
	c.seal.ArtifactSets, c.sums = map[string]string{}, map[hashed][]byte{}
	for _, e := range entries(s.MetaFields(), &c.findings) {
		c.checkEntry(e)
	}
	named := companion(s, "Manifest", ".mf")
	if named.Value == "" {
		return
	}
	data, err := readWhole(c.files, named.Value)
	if err != nil {
		c.findings.Errorf(diag.InvalidManifest, named.At, "the manifest cannot be read: %v", err)
		return
	}
	m := parseManifest(named.Value, data, &c.findings)
	c.covered = map[string]bool{named.Value: true, c.certificate: true}
	for _, e := range entries(m.fields, &c.findings) {
		if c.checkEntry(e) {
			c.covered[locate(c.files, e.file.Value)] = true
			c.covered[locate(c.files, e.signature.Value)], c.covered[locate(c.files, e.certificate.Value)] = true, true
		}
	}
	if len(m.signature) > 0 {
		c.checkSignedManifest(m)
	}
}

// checkEntry reports whether the entry has anything to check a file by.
func (c *checker) checkEntry(e *entry) bool {
	name := locate(c.files, e.file.Value)
	if e.set != "" {
		c.seal.ArtifactSets[name] = e.set
	}
	hasDigest, hasSignature := e.hash.Key != "" || e.algorithm.Key != "", e.signature.Key != ""
	if isURL(e.file.Value) && (hasDigest || hasSignature) {
		c.findings.Warnf(diag.UncheckedDigest, e.file.At, "this file is outside the package, so it is not checked here").
			Hintf("give its artifact a checksum")
		return false
	}
	if hasDigest {
		c.checkDigest(name, e)
	}
	if hasSignature {
		certificate := c.certificate
		if e.certificate.Value != "" {
			certificate = locate(c.files, e.certificate.Value)
		}
		_, err := c.verifyFile(name, locate(c.files, e.signature.Value), certificate)
		c.reportSignature(e.signature.At, name, err)
	}
	return hasDigest || hasSignature
}

func (c *checker) checkDigest(name string, e *entry) {
	algorithm, known := map[string]crypto.Hash{
		"SHA224": crypto.SHA224, "SHA256": crypto.SHA256, "SHA384": crypto.SHA384, "SHA512": crypto.SHA512,
	}[strings.ToUpper(strings.ReplaceAll(e.algorithm.Value, "-", ""))]
	if !known || e.hash.Value == "" {
		c.findings.Errorf(diag.InvalidManifest, e.file.At, "%q needs a Hash, and an Algorithm of SHA-224, SHA-256, SHA-384 or SHA-512", name)
		return
	}
	switch sum, err := c.sum(name, algorithm); {
	case errors.Is(err, fs.ErrNotExist):
		c.findings.Errorf(diag.DigestMismatch, e.file.At, "%q has a digest, and the package has no such file", name)
	case err != nil:
		c.findings.Errorf(diag.DigestMismatch, e.file.At, "%q cannot be checked: %v", name, err)
	case !strings.EqualFold(hex.EncodeToString(sum), e.hash.Value):
		c.findings.Errorf(diag.DigestMismatch, e.hash.At, "%q does not match its digest", name).Hintf("its %s is %x", algorithm, sum)
	}
}

func (c *checker) sum(name string, algorithm crypto.Hash) ([]byte, error) {
	key := hashed{name, algorithm}
	if sum := c.sums[key]; sum != nil {
		return sum, nil
	}
	file, err := c.files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hasher := algorithm.New()
	if _, err := io.Copy(hasher, file); err != nil {
		return nil, err
	}
	c.sums[key] = hasher.Sum(nil)
	return c.sums[key], nil
}

func (c *checker) checkSignedManifest(m manifest) {
	signer, err := c.verifyText(m.text, m.signature)
	if c.reportSignature(m.signatureAt, "the manifest", err); err != nil {
		return
	}
	if c.seal.Signer == nil {
		c.seal.Signer = signer
	}
	// A folder that cannot be listed is reported like a file.
	_ = fs.WalkDir(c.files, ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil || !found.IsDir() && !c.covered[name] {
			c.findings.Errorf(diag.Unsigned, &modelv1.Range{File: name}, "the signed manifest has no digest of this file")
		}
		return nil
	})
}

func (c *checker) reportSignature(at *modelv1.Range, of string, err error) {
	if err == nil {
		return
	}
	finding := c.findings.Errorf(diag.BadSignature, at, "the signature of %s is refused: %v", of, err)
	if errors.Is(err, errNoRoots) {
		finding.Hintf("name the signer's root certificate with --trust, or on a server with --nfv-trust")
	}
}

func readWhole(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the package has no file %q", name)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxHeld+1))
	if len(data) > maxHeld {
		return nil, fmt.Errorf("%q is larger than %d MiB", name, maxHeld>>20)
	}
	return data, err
}
