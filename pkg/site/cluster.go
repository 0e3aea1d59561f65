package site

import (
	_ "embed"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

// CertificateLife is how long the certificates in a cluster's files last.
const CertificateLife = 2 * 365 * 24 * time.Hour

// The ports of a NATS server.
const (
	ClientPort = "4222"
	routePort  = "6222"
)

//go:embed nats.conf
var natsConfig string

// InitCluster writes what each member of a new cluster needs, given the names or
// addresses of its NATS servers.
func (f Folder) InitCluster(natsHosts []string) error {
	if err := checkHosts(natsHosts); err != nil {
		return err
	}
	if !missing(f.KeyFile()) {
		return fault.Newf(fault.ErrExists, "%s holds a key already: 'tutti cluster renew' makes new certificates from it", f)
	}
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	authority, err := f.found()
	if err != nil {
		return err
	}
	for i := range natsHosts {
		name := natsName(i)
		if err := write(f.path(name, "nats.conf"), []byte(configure(name, natsHosts))); err != nil {
			return err
		}
	}
	return f.certify(authority, natsHosts)
}

// RenewCluster replaces the certificates that InitCluster wrote.
func (f Folder) RenewCluster() error {
	authority, err := Authority(f.KeyFile())
	if err != nil {
		return err
	}
	old, err := pki.Bundle(f.path(natsName(0), "tls", "nats.pem")).Load()
	if err != nil {
		return err
	}
	hosts := old.Leaf.DNSNames
	for _, ip := range old.Leaf.IPAddresses {
		hosts = append(hosts, ip.String())
	}
	return f.certify(authority, hosts)
}

func (f Folder) certify(authority *pki.Authority, natsHosts []string) error {
	for _, role := range []pki.Role{pki.Parser, pki.Processor, pki.Resolver, pki.Monitor} {
		// The role serves as a host name, for clients such as Prometheus that need one.
		if err := issue(authority, role, f.path(string(role)+".pem"), string(role)); err != nil {
			return err
		}
	}
	for i := range natsHosts {
		dir := f.path(natsName(i), "tls")
		if err := write(filepath.Join(dir, "ca.pem"), authority.PEM()); err != nil {
			return err
		}
		// A server checks a peer that it heard of against the name of another, so each has all the names.
		if err := issue(authority, pki.NATS, filepath.Join(dir, "nats.pem"), natsHosts...); err != nil {
			return err
		}
	}
	return nil
}

func issue(authority *pki.Authority, role pki.Role, path string, hosts ...string) error {
	certificate, err := authority.Issue(pki.Identity{Role: role}, CertificateLife, hosts...)
	if err != nil {
		return err
	}
	bundle, err := pki.EncodeBundle(certificate)
	if err != nil {
		return err
	}
	return write(path, bundle)
}

func natsName(index int) string { return fmt.Sprintf("nats-%d", index+1) }

func checkHosts(hosts []string) error {
	if len(hosts) == 0 {
		return fault.Newf(fault.ErrInvalid, "a cluster needs a NATS server")
	}
	name := regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]*$`)
	for i, host := range hosts {
		if !name.MatchString(host) && net.ParseIP(host) == nil {
			return fault.Newf(fault.ErrInvalid, "%q is not a host name or an IP address: give it with no scheme or port", host)
		}
		if slices.Index(hosts, host) < i {
			return fault.Newf(fault.ErrInvalid, "the host %q is given twice", host)
		}
	}
	return nil
}

// configure fills in nats.conf, whose last part is only for a server that has peers.
func configure(name string, hosts []string) string {
	config := natsConfig
	if len(hosts) == 1 {
		config, _, _ = strings.Cut(config, "\ncluster {")
	}
	var routes []string
	for _, host := range hosts {
		routes = append(routes, fmt.Sprintf("%q", "nats://"+net.JoinHostPort(host, routePort)))
	}
	return strings.NewReplacer(
		"{{name}}", name, "{{routes}}", strings.Join(routes, ", "), "{{client port}}", ClientPort, "{{route port}}", routePort,
		"{{orchestrator}}", pki.Orchestrator.URI(), "{{nats}}", pki.NATS.URI(),
	).Replace(config)
}
