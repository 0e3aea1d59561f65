package pki

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"time"
)

// Bundle is the path of a PEM file that holds a certificate, its authority's and its key.
type Bundle string

// EncodeBundle returns the content of a [Bundle].
func EncodeBundle(certificate *tls.Certificate) ([]byte, error) {
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, der := range certificate.Certificate {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	return append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), nil
}

// PEM returns the authority's certificate, for programs that cannot use a pin.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// Load is a [Source] that reads the file each time, so that it can be replaced while in use.
func (b Bundle) Load() (*tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(string(b), string(b))
	if err != nil {
		return nil, fmt.Errorf("read the certificate %s: %w", b, err)
	}
	return &certificate, nil
}

// Check makes sure that the bundle is in force and of a role, and returns its authority's pin.
func (b Bundle) Check(role Role) (Pin, error) {
	certificate, err := b.Load()
	if err != nil {
		return "", err
	}
	identity, err := IdentityOf(certificate.Leaf)
	if err != nil || identity.Role != role || len(certificate.Certificate) != 2 {
		return "", fmt.Errorf("%s is not the certificate of a %s: use the %[2]s.pem that 'tutti cluster init' wrote", b, role)
	}
	if end := certificate.Leaf.NotAfter; time.Now().After(end) {
		return "", fmt.Errorf("the certificate %s expired on %s: run 'tutti cluster renew'", b, end.Format(time.DateOnly))
	}
	authority, err := x509.ParseCertificate(certificate.Certificate[1])
	if err != nil {
		return "", err
	}
	return PinOf(authority), nil
}

// URI is the name of a role in its certificates, by which NATS knows its users.
func (r Role) URI() string { return Identity{Role: r}.uri().String() }
