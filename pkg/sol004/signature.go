package sol004

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/smallstep/pkcs7"

	"github.com/tutti-tosca/tutti/pkg/textfile"
)

var (
	errNoRoots  = errors.New("there are no trust roots to check it by")
	errMismatch = errors.New("it does not match the content")
)

// ReadRoots reads a file of trust roots. For no file, it returns none.
func ReadRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil //nolint:nilnil // No roots is a setting.
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	certificates, err := parseCertificates(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	roots := x509.NewCertPool()
	for _, certificate := range certificates {
		roots.AddCert(certificate)
	}
	return roots, nil
}

// parseCertificates takes PEM or DER.
func parseCertificates(data []byte) ([]*x509.Certificate, error) {
	var der []byte
	for block, rest := pem.Decode(textfile.Decode(data)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			der = append(der, block.Bytes...)
		}
	}
	if der == nil {
		der = data
	}
	certificates, err := x509.ParseCertificates(der)
	if err != nil || len(certificates) == 0 {
		return nil, errors.New("the file holds no well-formed certificate")
	}
	return certificates, nil
}

// parseSignature takes CMS in PEM or DER, and adds the certificates of a file, if one is named.
func (c *checker) parseSignature(data []byte, certificateFile string) (*pkcs7.PKCS7, error) {
	if block, rest := pem.Decode(textfile.Decode(data)); block != nil {
		if len(bytes.TrimSpace(rest)) > 0 {
			return nil, errors.New("there is text after it")
		}
		data = block.Bytes
	}
	signature, err := pkcs7.Parse(data)
	if err != nil || len(signature.Signers) == 0 {
		return nil, errors.New("it is not a CMS signature")
	}
	strong := []asn1.ObjectIdentifier{pkcs7.OIDDigestAlgorithmSHA256, pkcs7.OIDDigestAlgorithmSHA384, pkcs7.OIDDigestAlgorithmSHA512}
	for _, signer := range signature.Signers {
		if !slices.ContainsFunc(strong, signer.DigestAlgorithm.Algorithm.Equal) {
			return nil, errors.New("its digest is not SHA-256, SHA-384 or SHA-512")
		}
	}
	if certificateFile == "" {
		return signature, nil
	}
	if data, err = readWhole(c.files, certificateFile); err != nil {
		return nil, err
	}
	certificates, err := parseCertificates(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", certificateFile, err)
	}
	signature.Certificates = append(signature.Certificates, certificates...)
	return signature, nil
}

// verify judges certificates as of now: the signing time is only the signer's word.
func (c *checker) verify(signature *pkcs7.PKCS7) (*x509.Certificate, error) {
	err := signature.VerifyWithChainAtTime(c.roots, time.Now())
	switch _, mismatch := errors.AsType[*pkcs7.MessageDigestMismatchError](err); {
	case mismatch:
		return nil, errMismatch
	case err != nil:
		return nil, err
	case c.roots == nil:
		return nil, errNoRoots
	}
	first := *signature
	first.Signers = first.Signers[:1]
	return first.GetOnlySigner(), nil
}

// verifyText checks a manifest. Signers differ over the empty line before the
// signature, and OpenSSL signs text as CRLF unless told otherwise. Neither changes the meaning.
func (c *checker) verifyText(text, block []byte) (signer *x509.Certificate, err error) {
	// A damaged block must not hide behind a sound one.
	if bytes.Count(block, []byte("-----BEGIN")) > 1 {
		return nil, errors.New("there is text after it")
	}
	signature, err := c.parseSignature(block, c.certificate)
	if err != nil {
		return nil, err
	}
	err = errMismatch
	crlf := bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	for _, form := range [][]byte{text, crlf} {
		for range 3 {
			signature.Content = form
			signer, failure := c.verify(signature)
			if failure == nil {
				return signer, nil
			} else if !errors.Is(failure, errMismatch) {
				err = failure
			}
			form = bytes.TrimSuffix(bytes.TrimSuffix(form, []byte("\n")), []byte("\r"))
		}
	}
	return nil, err
}

// verifyFile checks a detached signature, without holding the file in memory if it can.
func (c *checker) verifyFile(name, signatureFile, certificateFile string) (*x509.Certificate, error) {
	data, err := readWhole(c.files, signatureFile)
	if err != nil {
		return nil, err
	}
	signature, err := c.parseSignature(data, certificateFile)
	if err != nil {
		return nil, err
	}
	signature.Content, signature.Hasher = nil, fileHasher{c, name}
	for _, signer := range signature.Signers {
		// Without attributes, what is signed is the content and not its digest.
		if len(signer.AuthenticatedAttributes) == 0 && signature.Content == nil {
			if signature.Content, err = readWhole(c.files, name); err != nil {
				return nil, err
			}
		}
	}
	return c.verify(signature)
}

// fileHasher gives the library the digest of a file in place of that of its own content.
type fileHasher struct {
	checker *checker
	name    string
}

func (h fileHasher) Hash(algorithm crypto.Hash, _ io.Reader) ([]byte, error) {
	return h.checker.sum(h.name, algorithm)
}
