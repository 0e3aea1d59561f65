//go:build e2e

// Package security_test shows what a server refuses, and where secrets never go.
package security_test

import (
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/rpc"
	"github.com/tutti-tosca/tutti/test/harness"
)

// site is a server, with its first admin.
type site struct {
	*testing.T
	sandbox *harness.Sandbox
	server  *harness.Server
	root    user
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{T: t, sandbox: harness.New(t)}
	s.sandbox.Unpack("testdata/shop.txtar", ".")
	s.server = s.sandbox.Serve()
	s.root = s.user(s.server.Token)
	return s
}

// user is the bearer of a token.
type user struct {
	site  *site
	token pki.Token
	flags []string
}

func (s *site) user(text string) user {
	s.Helper()
	token, err := pki.ParseToken(pki.APIToken, text)
	harness.Check(s, err)
	file := s.sandbox.Write("tokens/"+rand.Text(), []byte("\ufeff"+token.Reveal()+"\r\n"))
	return user{s, token, []string{"--server", s.server.Address, "--token-file", file}}
}

// in returns the same user, working in a project.
func (u user) in(project string) user {
	u.flags = slices.Concat(u.flags, []string{"--project", project})
	return u
}

func (u user) start(command string) *harness.Process {
	u.site.Helper()
	return u.site.sandbox.Start("tutti", append(strings.Fields(command), u.flags...)...)
}

func (u user) run(command string) harness.Result {
	u.site.Helper()
	return u.start(command).Wait()
}

// mint makes a token with the arguments of `tutti token create`.
func (u user) mint(arguments string) user {
	u.site.Helper()
	return u.site.user(u.run("token create " + arguments).Exits(0).Stdout)
}

// member returns a user who has a role in one project, and works there.
func (s *site) member(role, project string) user {
	s.Helper()
	return s.root.in(project).mint(project + "-" + role + " --role " + role).in(project)
}

func (s *site) dial(options ...grpc.DialOption) *grpc.ClientConn {
	s.Helper()
	conn, err := rpc.Dial(s.server.Address, append(options, rpc.WithTLS(pki.ClientTLS(s.root.token.Pin, pki.Orchestrator, nil)))...)
	harness.Check(s, err)
	s.Cleanup(func() { conn.Close() })
	return conn
}

// dial connects as another program than tutti would.
func (u user) dial() *grpc.ClientConn {
	u.site.Helper()
	return u.site.dial(grpc.WithPerRPCCredentials(access.Bearer(u.token)))
}

// lacks fails the test if a command succeeds with any of some texts in its output.
func (u user) lacks(command string, texts ...string) {
	u.site.Helper()
	lacks(u.site.T, command, u.run(command).Exits(0).Output(), texts...)
}

func lacks(t *testing.T, where, content string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(content, text) {
			t.Errorf("%q is in %s", text, where)
		}
	}
}

// stockShop gives the project "shop" one of everything.
func (s *site) stockShop() {
	s.Helper()
	s.server.Agent("--host", "shop-host", "--project", "shop")
	shop := s.root.in("shop")
	shop.run("deploy web --name shop-web").Exits(0)
	shop.run("catalog add entry --name shop-queue").Exits(0)
	shop.run("inventory add resources.yaml").Exits(0)
	harness.Eventually(s, "the host to be in the inventory", func() bool {
		return strings.Contains(shop.run("inventory list").Stdout, "shop-host") && strings.Contains(shop.run("agent list").Stdout, " connected")
	})
}
