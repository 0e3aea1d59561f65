//go:build e2e

package security_test

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/tap"

	"github.com/tutti-tosca/tutti/pkg/fault"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/seal"
	"github.com/tutti-tosca/tutti/test/harness"
)

func TestAdminReachesNoFurtherThanItsOwnToken(t *testing.T) {
	s := newSite(t)
	shop, bank := s.root.in("shop").mint("shop-admin --role admin --ttl 1h"), s.member("admin", "bank")

	shop.run("token create x --role viewer --all-projects").Exits(1).Says("needs a token for every project")
	shop.in("bank").run("token create x --role viewer").Exits(1).Says(`holds only in the project "shop"`)
	shop.in("shop").run("token create x --role viewer --ttl 2h").Exits(1).Says("cannot outlast")
	child := shop.in("shop").mint("child --role admin")
	if list := shop.run("token list").Exits(0).Says(child.token.ID).Stdout; strings.Count(list, "valid until") != 2 {
		t.Errorf("want two tokens that expire:\n%s", list)
	}
	shop.lacks("token list --format json", bank.token.ID, "bank", "first admin", "hash")

	unknown := shop.run("token revoke aaaaaaaaaaaa").Exits(1).Output()
	for _, other := range []user{bank, s.root} {
		if got := shop.run("token revoke --force " + other.token.ID).Exits(1).Output(); got != unknown {
			t.Errorf("another's token gave %q, and an unknown one %q", got, unknown)
		}
		other.run("list").Exits(0)
	}
}

func TestRevocationEndsOpenStreamsAndOutlivesARestart(t *testing.T) {
	s := newSite(t)
	viewer := s.member("viewer", "shop")
	stream, err := eventsv1.NewEventServiceClient(viewer.dial()).Events(t.Context(), &eventsv1.EventsRequest{Project: "shop"})
	harness.Check(t, err)
	_, err = stream.Recv()
	harness.Check(t, err)

	s.root.run("token revoke " + viewer.token.ID).Exits(0)
	if _, err := stream.Recv(); !errors.Is(err, fault.ErrUnauthenticated) {
		t.Errorf("the stream gave %v", err)
	}
	s.server.Restart()
	viewer.run("list").Exits(1).Says("has been revoked")
}

func TestLastAdminIsKeptAndTheKeyIsTheWayBack(t *testing.T) {
	s := newSite(t)
	s.root.mint("passing --role admin --all-projects --ttl 1h")
	s.member("admin", "shop")
	s.root.run("token revoke "+s.root.token.ID).Exits(1).Says("last admin token", "--force")
	s.root.run("token revoke --force " + s.root.token.ID).Exits(0)
	s.server.Restart()
	s.root.run("list").Exits(1).Says("has been revoked")

	holder := user{site: s, flags: []string{"--server", s.server.Address, "--key-file", filepath.Join(s.server.DataDir, "store.key")}}
	holder.mint("rescued --role admin --all-projects").run("audit").Exits(0).Says("holder of the store's key", "CreateToken name=rescued role=admin")
	guess := strings.Join([]string{"tutti", string(s.root.token.Pin), "the-storekey", "guess"}, ".")
	s.user(guess).run("list").Exits(1).Says("does not know this token")
}

func TestTokenIsShownOnlyToItsOwnInstallation(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	installation := func(name string) *pki.Authority {
		key, err := seal.LoadOrCreate(filepath.Join(s.Dir, name))
		harness.Check(t, err)
		authority, err := pki.New(key)
		harness.Check(t, err)
		return authority
	}
	ours, theirs := installation("ours"), installation("theirs")
	certificate := theirs.Renewing(pki.Identity{Role: pki.Orchestrator}, time.Hour, "127.0.0.1")
	var calls atomic.Int32
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(pki.PublicTLS(theirs.Pin(), certificate))),
		grpc.InTapHandle(func(ctx context.Context, _ *tap.Info) (context.Context, error) {
			calls.Add(1)
			return ctx, nil
		}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	harness.Check(t, err)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	s.Setenv("TUTTI_SERVER", listener.Addr().String())

	s.Tutti("list").Exits(1).Says("needs an API token")
	s.Setenv("TUTTI_TOKEN", pki.NewToken(pki.APIToken, ours.Pin()).Reveal())
	s.Tutti("list").Exits(1).Says("another installation")
	if calls.Load() != 0 {
		t.Fatal("a server of another authority was called")
	}
	s.Setenv("TUTTI_TOKEN", pki.NewToken(pki.APIToken, theirs.Pin()).Reveal())
	s.Tutti("list")
	if calls.Load() == 0 {
		t.Error("the server does not notice even the calls that it gets")
	}
}

func TestRecordSaysWhoDidWhatAndWhoWasRefused(t *testing.T) {
	s := newSite(t)
	viewer, operator, admin := s.member("viewer", "shop"), s.member("operator", "shop"), s.member("admin", "shop")
	operator.run("deploy web --name web").Exits(0)
	viewer.run("status web").Exits(0)
	viewer.run("undeploy web --yes").Exits(1)
	operator.run("outputs web --show-sensitive").Exits(0)
	operator.run("catalog remove absent").Exits(1)
	operator.in("bank").run("list").Exits(1)
	s.root.in("bank").run("deploy web --name vault").Exits(0)
	admin.run("token revoke " + viewer.token.ID).Exits(0)
	viewer.run("list").Exits(1)
	s.server.Restart()

	var record struct {
		Entries []struct {
			Who                      string `json:"caller_name"`
			Action, Project, Outcome string
			Details                  struct{ Name, ID string }
		}
	}
	admin.run("audit --format json").Exits(0).Decode(&record)
	var got []string
	for _, e := range record.Entries {
		got = append(got, strings.Join([]string{e.Who, e.Project, e.Action, e.Details.Name + e.Details.ID, e.Outcome}, ", "))
	}
	want := []string{
		"first admin, shop, CreateToken, shop-viewer, allowed",
		"first admin, shop, CreateToken, shop-operator, allowed",
		"first admin, shop, CreateToken, shop-admin, allowed",
		"shop-operator, shop, Deploy, web, allowed",
		"shop-viewer, shop, Undeploy, web, refused",
		"shop-operator, shop, Outputs, web, allowed",
		"shop-operator, shop, RemoveFromCatalog, absent, allowed",
		"shop-operator, shop, RemoveFromCatalog, absent, failed",
		"shop-operator, bank, List, , refused",
		"shop-admin, shop, RevokeToken, " + viewer.token.ID + ", allowed",
		"shop-viewer, shop, List, , refused",
		"shop-admin, shop, Audit, , allowed",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the project's record (-want +got):\n%s", diff)
	}
	s.root.run("audit").Exits(0).Says("Deploy name=web", "Deploy name=vault", "127.0.0.1:", "refused (PermissionDenied)")
}
