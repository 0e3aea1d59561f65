package fleet_test

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

const project = "shop"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v that says %q", err, kind, text)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// replicas returns two registries on one store.
func replicas(t *testing.T) (a, b *fleet.Registry) {
	t.Helper()
	_, open := newStore(t)
	return open("a:1"), open("b:1")
}

// newStore returns a store's connection, and a way to open registries on it.
func newStore(t *testing.T) (*nats.Conn, func(advertised string) *fleet.Registry) {
	t.Helper()
	t.Parallel()
	st, server := storetest.Open(t)
	authority, err := pki.New(st.Key())
	check(t, err)
	return server.Conn(), func(advertised string) *fleet.Registry {
		r := fleet.New(fleet.Config{
			Store: st, Authority: authority, Advertise: []string{advertised},
			Revoked: func(context.Context, address.Agent) {}, Log: slog.New(slog.DiscardHandler),
		})
		check(t, r.Start())
		t.Cleanup(r.Close)
		return r
	}
}

// newKey returns the certificate request of a new key.
func newKey(t *testing.T) []byte {
	t.Helper()
	key, err := pki.NewKey()
	check(t, err)
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	check(t, err)
	return request
}

func invite(t *testing.T, r *fleet.Registry, ttl time.Duration, admits uint32) string {
	t.Helper()
	token, err := r.Invite(t.Context(), project, &fleet.Binding{Pools: []string{"build"}}, ttl, admits)
	check(t, err)
	return token.Reveal()
}

func enrol(t *testing.T, r *fleet.Registry, token, name string, key []byte) (*x509.Certificate, error) {
	t.Helper()
	response, err := r.Enrol(t.Context(), &agentv1.EnrolRequest{Token: token, Name: name, CertificateRequest: key})
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(response.GetCertificate().GetChain()[0])
}

func TestATokenAdmitsOneKeyUnderOneName(t *testing.T) {
	a, b := replicas(t)
	token, key := invite(t, a, time.Hour, 1), newKey(t)
	for _, r := range []*fleet.Registry{a, b} { // as after a lost reply
		_, err := enrol(t, r, token, "one", key)
		check(t, err)
	}
	_, err := enrol(t, b, token, "two", newKey(t))
	refused(t, err, fault.ErrUnauthenticated, "has been used")
	_, err = enrol(t, b, token, "two", key)
	refused(t, err, fault.ErrUnauthenticated, "has been used")

	second := invite(t, a, time.Hour, 1)
	_, err = enrol(t, b, second+"X", "two", newKey(t))
	refused(t, err, fault.ErrUnauthenticated, "not known")
	_, err = enrol(t, b, second, "one", newKey(t))
	refused(t, err, fault.ErrExists, `"one"`)
	forged := newKey(t)
	forged[len(forged)-1]++
	_, err = enrol(t, b, second, "two", forged)
	refused(t, err, fault.ErrInvalid, "signed")
	_, err = enrol(t, b, second, "two", newKey(t))
	check(t, err) // no refusal has spent it

	_, err = enrol(t, b, invite(t, a, time.Nanosecond, 1), "three", newKey(t))
	refused(t, err, fault.ErrUnauthenticated, "has expired")

	for name, want := range map[string][]string{project: {"build"}, "other": nil} {
		if pools, err := a.Pools(t.Context(), name); err != nil || !slices.Equal(pools, want) {
			t.Errorf("%s has the pools %v (%v), want %v", name, pools, err, want)
		}
	}
}

func TestRacersGetNoMorePlacesOrNamesThanThereAre(t *testing.T) {
	a, b := replicas(t)
	race := func(token string, name func(int) string) int32 {
		var admitted atomic.Int32
		var racers sync.WaitGroup
		for i := range 12 {
			key := newKey(t)
			racers.Go(func() {
				if _, err := enrol(t, []*fleet.Registry{a, b}[i%2], token, name(i), key); err == nil {
					admitted.Add(1)
				}
			})
		}
		racers.Wait()
		return admitted.Load()
	}
	token := invite(t, a, time.Hour, 4)
	if n := race(token, func(int) string { return "same" }); n != 1 {
		t.Errorf("%d agents got one name", n)
	}
	if n := race(token, func(i int) string { return fmt.Sprint("agent", i) }); n != 3 {
		t.Errorf("%d agents got the three places that were left", n)
	}
}

func TestInviteRefusesWhatCannotWork(t *testing.T) {
	a, _ := replicas(t)
	host := &fleet.Binding{Host: "web"}
	for _, c := range []struct {
		binding *fleet.Binding
		ttl     time.Duration
		admits  uint32
		says    string
	}{
		{nil, time.Hour, 1, "needs a host"},
		{&fleet.Binding{Pools: []string{""}}, time.Hour, 1, "needs a name"},
		{&fleet.Binding{Pools: []string{"p"}, Labels: map[string]string{"a": "b"}}, time.Hour, 1, "only a host"},
		{&fleet.Binding{Host: "web", Labels: map[string]string{"a": strings.Repeat("b", 20<<10)}}, time.Hour, 1, "16 KiB"},
		{host, 0, 1, "168h"},
		{host, fleet.MaxTokenLife + 1, 1, "168h"},
		{host, time.Hour, 2, "only one"},
		{host, time.Hour, fleet.MaxAdmits + 1, "10000"},
	} {
		_, err := a.Invite(t.Context(), project, c.binding, c.ttl, c.admits)
		refused(t, err, fault.ErrInvalid, c.says)
	}
}

func arrive(t *testing.T, r *fleet.Registry, certificate *x509.Certificate) *fleet.Visit {
	t.Helper()
	member, err := r.Authenticate(t.Context(), certificate)
	check(t, err)
	visit, err := r.Arrive(t.Context(), member, &fleetv1.Profile{Version: "v1"})
	check(t, err)
	return visit
}

func TestARevocationReachesEveryReplicaAndOutlastsTheName(t *testing.T) {
	a, b := replicas(t)
	ctx, key := t.Context(), newKey(t)
	old, err := enrol(t, a, invite(t, a, time.Hour, 1), "one", key)
	check(t, err)
	renew := func(key []byte) error {
		_, err := b.Renew(ctx, &agentv1.RenewRequest{Project: project, Name: "one", CertificateRequest: key})
		return err
	}
	check(t, renew(key))
	refused(t, renew(newKey(t)), fault.ErrForbidden, "does not know")
	visit := arrive(t, b, old)

	check(t, a.Revoke(ctx, address.Agent{Project: project, Name: "one"}))
	eventually(t, "the visit to end", func() bool { return errors.Is(context.Cause(visit.Context()), fault.ErrUnauthenticated) })
	token := invite(t, a, time.Hour, 1)
	_, err = enrol(t, a, token, "one", key)
	refused(t, err, fault.ErrUnauthenticated, "revoked")
	fresh, err := enrol(t, a, token, "one", newKey(t))
	check(t, err)
	arrive(t, b, fresh)
	_, err = b.Authenticate(ctx, old)
	refused(t, err, fault.ErrUnauthenticated, "revoked")
	refused(t, renew(key), fault.ErrUnauthenticated, "revoked")
}

func TestEveryReplicaKnowsWhoIsConnected(t *testing.T) {
	a, b := replicas(t)
	certificate, err := enrol(t, a, invite(t, a, time.Hour, 1), "one", newKey(t))
	check(t, err)
	await := func(state fleetv1.AgentState) {
		t.Helper()
		eventually(t, state.String(), func() bool {
			agents, err := a.List(t.Context(), project, nil)
			check(t, err)
			return agents[0].GetState() == state
		})
	}
	const connected, disconnected = fleetv1.AgentState_AGENT_STATE_CONNECTED, fleetv1.AgentState_AGENT_STATE_DISCONNECTED
	await(disconnected)
	first := arrive(t, a, certificate)
	await(connected)

	// The agent moves, and the first replica notices only later.
	second := arrive(t, b, certificate)
	first.Leave()
	agent := address.Agent{Project: project, Name: "one"}
	check(t, a.SetDrained(t.Context(), agent, true))
	await(fleetv1.AgentState_AGENT_STATE_DRAINING)
	second.SetPaused(true)
	await(fleetv1.AgentState_AGENT_STATE_DRAINED)
	check(t, a.SetDrained(t.Context(), agent, false))
	await(connected)
	eventually(t, "both addresses", func() bool {
		orders, _ := second.Instructions()
		return slices.Equal(orders.GetServers(), []string{"a:1", "b:1"})
	})
	b.Close()
	await(disconnected)

	_, err = a.List(t.Context(), "other", []string{"one"})
	refused(t, err, fault.ErrNotFound, "no agent")
}

func TestAReplicaThatLosesTheStoreDropsItsAgents(t *testing.T) {
	conn, open := newStore(t)
	r := open("a:1")
	certificate, err := enrol(t, r, invite(t, r, time.Hour, 1), "one", newKey(t))
	check(t, err)
	visit := arrive(t, r, certificate).Context()
	conn.Close()
	eventually(t, "the visit to end", func() bool { return visit.Err() != nil })
	refused(t, context.Cause(visit), fault.ErrUnavailable, "lost the store")
}
