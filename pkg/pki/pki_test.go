package pki_test

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey(t *testing.T) *seal.Key {
	t.Helper()
	return must(seal.LoadOrCreate(filepath.Join(t.TempDir(), "key")))
}

func issue(authority *pki.Authority, role pki.Role, life time.Duration) pki.Source {
	return authority.Renewing(pki.Identity{Role: role}, life)
}

func handshake(t *testing.T, client, server *tls.Config) error {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	near := must(net.Dial("tcp", listener.Addr().String()))
	defer near.Close()
	far := must(listener.Accept())
	defer far.Close()
	served := make(chan error)
	go func() { served <- tls.Server(far, server).Handshake() }()
	return errors.Join(tls.Client(near, client).Handshake(), <-served)
}

func TestAuthorityFollowsFromTheKey(t *testing.T) {
	key := newKey(t)
	first, second := must(pki.New(key)), must(pki.New(key))
	if !bytes.Equal(first.Certificate().Raw, second.Certificate().Raw) {
		t.Error("one key gave two certificates")
	}
	if first.Pin() == must(pki.New(newKey(t))).Pin() {
		t.Error("two keys gave one pin")
	}
}

func TestIdentityKeepsAnyName(t *testing.T) {
	want := pki.Identity{Role: pki.Agent, Project: "a&name=b", Name: "wé b/#?"}
	got, err := pki.IdentityOf(must(must(pki.New(newKey(t))).Issue(want, time.Hour)).Leaf)
	if err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestHandshakes(t *testing.T) {
	ours, theirs := must(pki.New(newKey(t))), must(pki.New(newKey(t)))
	pin, server := ours.Pin(), issue(ours, pki.Orchestrator, time.Hour)
	forged := must(issue(theirs, pki.Orchestrator, time.Hour)())
	forged.Certificate[1] = ours.Certificate().Raw
	as := func(own pki.Source) *tls.Config { return pki.ClientTLS(pin, pki.Orchestrator, own) }
	for name, c := range map[string]struct {
		client, server *tls.Config
		refusal        string
	}{
		"agent":              {as(issue(ours, pki.Agent, time.Hour)), pki.PublicTLS(pin, server), ""},
		"user":               {as(nil), pki.PublicTLS(pin, server), ""},
		"anonymous":          {as(nil), pki.ServerTLS(pin, server, pki.Processor), "certificate"},
		"agent as a service": {as(issue(ours, pki.Agent, time.Hour)), pki.ServerTLS(pin, server, pki.Processor), "role agent"},
		"expired":            {as(issue(ours, pki.Agent, -time.Minute)), pki.PublicTLS(pin, server), "expired"},
		"foreign agent":      {as(issue(theirs, pki.Agent, time.Hour)), pki.PublicTLS(pin, server), "another installation"},
		"foreign server":     {as(nil), pki.PublicTLS(pin, issue(theirs, pki.Orchestrator, time.Hour)), "another installation"},
		"forged chain":       {as(nil), pki.PublicTLS(pin, func() (*tls.Certificate, error) { return forged, nil }), "unknown authority"},
		"service as server":  {as(nil), pki.PublicTLS(pin, issue(ours, pki.Processor, time.Hour)), "role processor"},
	} {
		err := handshake(t, c.client, c.server)
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		}
	}
}

func TestTokens(t *testing.T) {
	pin := must(pki.New(newKey(t))).Pin()
	token := pki.NewToken(pki.APIToken, pin)
	if read := must(pki.ParseToken(pki.APIToken, token.Reveal()+"\r\n")); read != token || !read.Matches(token.Hash()) {
		t.Errorf("read back as %v", read)
	}
	if pki.NewToken(pki.APIToken, pin).Matches(token.Hash()) {
		t.Error("another token matches")
	}
	if fmt.Sprint(token) != token.ID {
		t.Errorf("printed as %v", token)
	}
	for _, text := range []string{"", token.Reveal()[:80], pki.NewToken(pki.JoinToken, pin).Reveal()} {
		if _, err := pki.ParseToken(pki.APIToken, text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
