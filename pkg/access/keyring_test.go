package access

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/store/storetest"
)

const viewer, operator, admin = accessv1.Role_ROLE_VIEWER, accessv1.Role_ROLE_OPERATOR, accessv1.Role_ROLE_ADMIN

var root = &accessv1.Token{Role: admin}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func add(tb testing.TB, k *Keyring, role accessv1.Role, project string) pki.Token {
	tb.Helper()
	secret := pki.NewToken(pki.APIToken, pki.Pin(strings.Repeat("0", 64)))
	must(tb, k.Add(tb.Context(), &accessv1.Token{Id: secret.ID, Role: role, Project: project}, secret))
	return secret
}

func TestChangesHoldOnAnotherReplicaAtOnce(t *testing.T) {
	t.Parallel()
	s, _ := storetest.Open(t)
	a, b := NewKeyring(s), NewKeyring(s)
	for range 2 {
		token := add(t, a, viewer, "shop")
		_, err := b.Authenticate(t.Context(), token)
		must(t, err)
		must(t, a.Revoke(t.Context(), root, token.ID, false))
		if known, err := b.Authenticate(t.Context(), token); !errors.Is(err, fault.ErrUnauthenticated) || known.GetId() != token.ID {
			t.Errorf("a revoked token gave %v, %v", known, err)
		}
	}
}

func TestChecksShareAReadingAndFailWithoutAFreshOne(t *testing.T) {
	t.Parallel()
	s, server := storetest.Open(t)
	k := NewKeyring(s)
	token := add(t, k, viewer, "shop")
	_, err := k.Authenticate(t.Context(), token)
	must(t, err)
	server.Conn().Close()

	k.cached.Load().began = time.Now().Add(time.Hour)
	if _, err := k.Authenticate(t.Context(), token); err != nil {
		t.Errorf("with a fresh reading, the check needed the store: %v", err)
	}
	k.cached.Load().began = time.Now().Add(-2 * freshness)
	if known, err := k.Authenticate(t.Context(), token); known != nil || !errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("with a stale reading and no store, the check gave %v, %v", known, err)
	}
}

func TestFirstTokenIsRegisteredOnceAndStaysRevoked(t *testing.T) {
	t.Parallel()
	s, _ := storetest.Open(t)
	k, first := NewKeyring(s), pki.NewToken(pki.APIToken, "")
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			if err := NewKeyring(s).Bootstrap(t.Context(), first); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
	must(t, k.Revoke(t.Context(), root, first.ID, true))
	must(t, k.Bootstrap(t.Context(), first))
	must(t, k.Bootstrap(t.Context(), pki.NewToken(pki.APIToken, "")))
	tokens, err := k.List(t.Context(), root)
	if err != nil || len(tokens) != 1 || tokens[0].GetRevoked() == nil || tokens[0].GetHash() != nil {
		t.Errorf("the tokens are %v (%v)", tokens, err)
	}
}

func TestTwoAdminsCannotRevokeEachOtherAtOnce(t *testing.T) {
	t.Parallel()
	s, _ := storetest.Open(t)
	k := NewKeyring(s)
	tokens := []pki.Token{add(t, k, admin, EveryProject), add(t, k, admin, EveryProject)}
	errs := make([]error, len(tokens))
	var racers sync.WaitGroup
	for i, token := range tokens {
		racers.Go(func() { errs[i] = NewKeyring(s).Revoke(t.Context(), root, token.ID, false) })
	}
	racers.Wait()
	if (errs[0] == nil) == (errs[1] == nil) || !errors.Is(errors.Join(errs...), fault.ErrRefused) {
		t.Errorf("the two revocations gave %v", errs)
	}
}

func TestDraftNeverExceedsItsCaller(t *testing.T) {
	caller := &accessv1.Token{Role: admin, Project: "shop", Expires: timestamppb.New(time.Now().Add(time.Hour))}
	for name, test := range map[string]struct {
		request *accessv1.CreateTokenRequest
		want    error
	}{
		"the same":        {&accessv1.CreateTokenRequest{Project: "shop", Role: admin}, nil},
		"shorter":         {&accessv1.CreateTokenRequest{Project: "shop", Role: operator, Ttl: durationpb.New(time.Minute)}, nil},
		"longer":          {&accessv1.CreateTokenRequest{Project: "shop", Role: viewer, Ttl: durationpb.New(2 * time.Hour)}, fault.ErrForbidden},
		"default project": {&accessv1.CreateTokenRequest{Role: viewer}, fault.ErrForbidden},
		"every project":   {&accessv1.CreateTokenRequest{Project: "shop", EveryProject: true, Role: viewer}, fault.ErrForbidden},
		"unknown role":    {&accessv1.CreateTokenRequest{Project: "shop", Role: admin + 1}, fault.ErrInvalid},
		"no role":         {&accessv1.CreateTokenRequest{Project: "shop"}, fault.ErrInvalid},
	} {
		test.request.Name = "ci"
		token, err := Draft(caller, test.request, pki.Token{})
		if !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
		if err == nil && (token.GetExpires() == nil || token.GetExpires().AsTime().After(caller.GetExpires().AsTime())) {
			t.Errorf("%s: the token expires at %v", name, token.GetExpires())
		}
	}
}

func TestAFullProjectLeavesRoomForOthersAndForgetsEndedTokens(t *testing.T) {
	all := &accessv1.Tokens{}
	for range maxPerProject {
		all.Tokens = append(all.Tokens, &accessv1.Token{Project: "shop"})
	}
	if err := makeRoom(all, "shop"); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("a full project gave %v", err)
	}
	must(t, makeRoom(all, "bank"))
	all.Tokens[7].Revoked = timestamppb.Now()
	if err := makeRoom(all, "shop"); err != nil || len(all.GetTokens()) != maxPerProject-1 {
		t.Errorf("%d tokens are left (%v)", len(all.GetTokens()), err)
	}
}
