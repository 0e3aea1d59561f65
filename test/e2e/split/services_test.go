//go:build e2e

package split_test

import (
	"context"
	"crypto/tls"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc/metadata"

	"github.com/tutti-tosca/tutti/pkg/pki"
	sites "github.com/tutti-tosca/tutti/pkg/site"
	"github.com/tutti-tosca/tutti/test/harness"
)

// services are the processes of one installation.
type services struct {
	*harness.Split
	sandbox *harness.Sandbox
	agent   *harness.Process
}

// start runs all six processes, and points the sandbox's commands at them.
func start(s *harness.Sandbox) *services {
	c := &services{Split: s.Split(), sandbox: s}
	c.agent = enrol(s, c.Orchestrator.Address, onHost, "--host", "local")
	return c
}

// enrol starts an agent whose state is in the folder of its name.
func enrol(s *harness.Sandbox, servers, name string, binding ...string) *harness.Process {
	token := s.Write(name+".token", []byte(s.Tutti(append([]string{"agent", "token"}, binding...)...).Exits(0).Stdout))
	return s.Start("tutti-agent", "--server", servers, "--state-dir", s.Mkdir(name), "--name", name, "--join-token-file", token)
}

func (c *services) restartAgent() {
	c.agent.Kill()
	c.agent = c.sandbox.Start("tutti-agent", "--state-dir", c.sandbox.Mkdir(onHost))
}

func authorityOf(t *testing.T, dir string) *pki.Authority {
	t.Helper()
	authority, err := sites.Authority(filepath.Join(dir, "store.key"))
	harness.Check(t, err)
	return authority
}

// as returns the settings of a client in a role, or with "" of one that has no certificate.
func as(authority *pki.Authority, client, server pki.Role) *tls.Config {
	if client == "" {
		return pki.ClientTLS(authority.Pin(), server, nil)
	}
	return pki.ClientTLS(authority.Pin(), server, authority.Renewing(pki.Identity{Role: client}, time.Hour))
}

func bearing(t *testing.T, token string) context.Context {
	t.Helper()
	return metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token)
}
