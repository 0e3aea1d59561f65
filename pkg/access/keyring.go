package access

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/store"
)

// freshness is how long a replica trusts its reading of the tokens. A revocation
// waits this long, so it needs no message that a replica could miss.
const freshness = time.Second

// tokensRow has all tokens, so that a rule about several of them is checked and
// stored in one conditional write.
const tokensRow = "all"

// Keyring keeps a server's API tokens. It is safe for concurrent use.
type Keyring struct {
	store  *store.Store
	table  store.Table[*accessv1.Tokens]
	cached atomic.Pointer[reading]
	// turn is full while the tokens are being read.
	turn chan struct{}
}

// reading has every change that was stored before it began.
type reading struct {
	began time.Time
	byID  map[string]*accessv1.Token
}

// NewKeyring reads nothing until a token is shown.
func NewKeyring(s *store.Store) *Keyring {
	k := &Keyring{store: s, table: store.TableOf[*accessv1.Tokens](s, "tokens"), turn: make(chan struct{}, 1)}
	k.cached.Store(&reading{})
	return k
}

// readSince returns a reading that began no earlier than a time. Callers that wait share one.
func (k *Keyring) readSince(ctx context.Context, since time.Time) (*reading, error) {
	if r := k.cached.Load(); !r.began.Before(since) {
		return r, nil
	}
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r := k.cached.Load(); !r.began.Before(since) {
		return r, nil
	}
	r := &reading{began: time.Now(), byID: map[string]*accessv1.Token{}}
	stored, err := k.table.Get(ctx, EveryProject, tokensRow)
	if err != nil {
		return nil, err
	}
	for _, token := range stored.GetTokens() {
		r.byID[token.GetId()] = token
	}
	k.cached.Store(r)
	return r, nil
}

// Authenticate returns who bears a token. For one that has expired or been revoked,
// it returns both that and an error.
func (k *Keyring) Authenticate(ctx context.Context, token pki.Token) (*accessv1.Token, error) {
	if token.ID == keyHolderID {
		return k.keyHolder(token)
	}
	now := time.Now()
	r, err := k.readSince(ctx, now.Add(-freshness))
	if err == nil && r.byID[token.ID] == nil {
		// It may have been made a moment ago.
		r, err = k.readSince(ctx, now)
	}
	if err != nil {
		return nil, err
	}
	known := r.byID[token.ID]
	if !token.Matches(known.GetHash()) {
		return nil, unknownToken()
	}
	return known, Ended(known, now)
}

func (k *Keyring) keyHolder(token pki.Token) (*accessv1.Token, error) {
	own, err := KeyHolder(k.store.Key())
	if err != nil {
		return nil, err
	}
	if !token.Matches(own.Hash()) {
		return nil, unknownToken()
	}
	return &accessv1.Token{Id: keyHolderID, Name: "holder of the store's key", Role: accessv1.Role_ROLE_ADMIN}, nil
}

func unknownToken() error {
	return fault.Newf(fault.ErrUnauthenticated, "the server does not know this token; ask an admin for a new one")
}

// Ended says why a token no longer holds, or returns nil.
func Ended(token *accessv1.Token, now time.Time) error {
	switch expires := token.GetExpires(); {
	case token.GetRevoked() != nil:
		return fault.Newf(fault.ErrUnauthenticated, "the token has been revoked; ask an admin for a new one")
	case expires != nil && !now.Before(expires.AsTime()):
		return fault.Newf(fault.ErrUnauthenticated, "the token expired at %s; ask an admin for a new one", expires.AsTime().Format(time.RFC3339))
	}
	return nil
}
