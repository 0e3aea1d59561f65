package pki

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
)

// ErrStranger is a peer whose certificate does not come from the pinned authority.
var ErrStranger = errors.New("the peer belongs to another installation of Tutti, or to none")

// Source gives the certificate to show now, so that it can be renewed while in use.
type Source func() (*tls.Certificate, error)

// ClientTLS accepts only a server of the given role under the pinned authority.
// A client that has no certificate of its own passes nil.
func ClientTLS(pin Pin, server Role, own Source) *tls.Config {
	config := &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true, // VerifyConnection checks the pin and the role, in place of a host name
		VerifyConnection: func(state tls.ConnectionState) error {
			return verify(state.PeerCertificates, pin, x509.ExtKeyUsageServerAuth, server)
		},
	}
	if own != nil {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return own() }
	}
	return config
}

// ServerTLS accepts only clients of the given roles under the pinned authority.
func ServerTLS(pin Pin, own Source, clients ...Role) *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS13,
		ClientAuth:     tls.RequireAnyClientCert,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return own() },
		VerifyConnection: func(state tls.ConnectionState) error {
			return verify(state.PeerCertificates, pin, x509.ExtKeyUsageClientAuth, clients...)
		},
	}
}

// PublicTLS accepts agents, and clients with no certificate, which must then show a token.
func PublicTLS(pin Pin, own Source) *tls.Config {
	config := ServerTLS(pin, own, Agent)
	config.ClientAuth = tls.RequestClientCert
	verifyAgent := config.VerifyConnection
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if len(state.PeerCertificates) == 0 {
			return nil
		}
		return verifyAgent(state)
	}
	return config
}

// verify expects a certificate and then its authority's.
func verify(chain []*x509.Certificate, pin Pin, usage x509.ExtKeyUsage, roles ...Role) error {
	if len(chain) != 2 || PinOf(chain[1]) != pin {
		return ErrStranger
	}
	roots := x509.NewCertPool()
	roots.AddCert(chain[1])
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{usage}}); err != nil {
		return err
	}
	identity, err := IdentityOf(chain[0])
	if err == nil && !slices.Contains(roles, identity.Role) {
		return fmt.Errorf("the peer has the role %s, and not one of %v", identity.Role, roles)
	}
	return err
}
