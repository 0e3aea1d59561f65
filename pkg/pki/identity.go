// Package pki is the certificate authority of one installation, and the TLS
// settings of everything in it.
//
// A peer is trusted for its role, which its certificate names, and not for the
// address that it was reached at. So tunnels and load balancers need no setting.
package pki

import (
	"crypto/x509"
	"errors"
	"net/url"
)

// Role is the part that a certificate's holder plays.
type Role string

// The roles.
const (
	Orchestrator Role = "orchestrator"
	Parser       Role = "parser"
	Processor    Role = "processor"
	Resolver     Role = "resolver"
	NATS         Role = "nats"
	Agent        Role = "agent"
	// Monitor reads the metrics and profiles of the services that have no tokens.
	Monitor Role = "monitor"
)

const scheme = "tutti"

// Identity is who a certificate's holder is. Only an agent has a project and a name.
type Identity struct {
	Role          Role
	Project, Name string
}

func (i Identity) uri() *url.URL {
	uri := &url.URL{Scheme: scheme, Host: string(i.Role)}
	if i.Role == Agent {
		uri.RawQuery = url.Values{"project": {i.Project}, "name": {i.Name}}.Encode()
	}
	return uri
}

// IdentityOf reads the identity in a certificate, and does not verify it.
func IdentityOf(certificate *x509.Certificate) (Identity, error) {
	if len(certificate.URIs) != 1 || certificate.URIs[0].Scheme != scheme {
		return Identity{}, errors.New("the certificate was not issued by Tutti")
	}
	uri := certificate.URIs[0]
	return Identity{Role(uri.Host), uri.Query().Get("project"), uri.Query().Get("name")}, nil
}
