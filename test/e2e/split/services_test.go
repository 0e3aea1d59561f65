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
	"github.com/tutti-tosca/tutti/pkg/site"
	"github.com/tutti-tosca/tutti/test/harness"
)

// services are the processes of one installation.
type services struct {
	*harness.Split
	agent *harness.Agent
}

// start runs all six processes, and points the sandbox's commands at them.
func start(s *harness.Sandbox) *services {
	c := &services{Split: s.Split()}
	c.agent = c.Orchestrator.Agent("--host", "local")
	return c
}

func authorityOf(t *testing.T, dir string) *pki.Authority {
	t.Helper()
	authority, err := site.Authority(filepath.Join(dir, "store.key"))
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
