package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"math/big"
	"net"
	"time"

	"github.com/tutti-tosca/tutti/pkg/seal"
)

// clockSkew is how far behind a peer's clock may be.
const clockSkew = time.Hour

// Authority issues certificates.
type Authority struct {
	key         *ecdsa.PrivateKey
	certificate *x509.Certificate
}

// New derives the authority from the store's key. So replicas agree on it with no
// further secret, and agents still trust a server that was restored from a backup.
func New(storeKey *seal.Key) (*Authority, error) {
	secret, err := storeKey.Derive("certificate authority")
	if err != nil {
		return nil, err
	}
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), secret)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Tutti CA"},
		// RFC 5280, 4.1.2.5: this date means no expiry.
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	// With no source of randomness the signature follows RFC 6979, so every replica has the same certificate.
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return &Authority{key, certificate}, err
}

// Certificate returns the authority's own certificate.
func (a *Authority) Certificate() *x509.Certificate { return a.certificate }

// Pin returns the text by which peers recognise the authority.
func (a *Authority) Pin() Pin { return PinOf(a.certificate) }

// Sign certifies that a key is the identity's. Hosts are names and addresses, for
// clients such as browsers that check them. The chain ends with the authority.
func (a *Authority) Sign(identity Identity, key crypto.PublicKey, life time.Duration, hosts ...string) (chain [][]byte, err error) {
	now := time.Now()
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Tutti " + string(identity.Role)},
		NotBefore: now.Add(-clockSkew), NotAfter: now.Add(life),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	template.URIs = append(template.URIs, identity.uri())
	if identity.Role != Agent {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key, a.key)
	return [][]byte{der, a.certificate.Raw}, err
}

// Issue makes a key and signs it.
func (a *Authority) Issue(identity Identity, life time.Duration, hosts ...string) (*tls.Certificate, error) {
	key, err := NewKey()
	if err != nil {
		return nil, err
	}
	chain, err := a.Sign(identity, key.Public(), life, hosts...)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(chain[0])
	return &tls.Certificate{Certificate: chain, PrivateKey: key, Leaf: leaf}, err
}

// NewKey makes a key of the kind that every certificate has.
func NewKey() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }

// Pin is the SHA-256 of an authority's public key, in hexadecimal.
type Pin string

// PinOf returns the pin of an authority's certificate.
func PinOf(authority *x509.Certificate) Pin {
	sum := sha256.Sum256(authority.RawSubjectPublicKeyInfo)
	return Pin(hex.EncodeToString(sum[:]))
}
