package access

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/pkg/pki"
)

const (
	// maxPerProject keeps one project's admin from using up the room of all.
	maxPerProject = 200
	// maxBytes is the room for all tokens. The rest of a row is for marking them
	// revoked, and for the tokens of every project, so that there is always a way back.
	maxBytes = 256 << 10
)

func (k *Keyring) change(ctx context.Context, change func(*accessv1.Tokens) error) error {
	return k.table.Change(ctx, EveryProject, tokensRow, func(all *accessv1.Tokens) (*accessv1.Tokens, error) {
		if all == nil {
			all = &accessv1.Tokens{}
		}
		return all, change(all)
	})
}

// Bootstrap registers the first admin token, unless the store has ever had one.
func (k *Keyring) Bootstrap(ctx context.Context, token pki.Token) error {
	if all, err := k.table.Get(ctx, EveryProject, tokensRow); err != nil || all.GetBootstrapped() {
		return err
	}
	return k.change(ctx, func(all *accessv1.Tokens) error {
		if !all.GetBootstrapped() {
			all.Bootstrapped = true
			all.Tokens = append(all.Tokens, &accessv1.Token{
				Id: token.ID, Hash: token.Hash(), Role: accessv1.Role_ROLE_ADMIN, Name: "first admin", Created: timestamppb.Now(),
			})
		}
		return nil
	})
}

// Draft describes the token that a request asks for, if the caller may make it.
func Draft(caller *accessv1.Token, request *accessv1.CreateTokenRequest, secret pki.Token) (*accessv1.Token, error) {
	now := time.Now()
	token := &accessv1.Token{
		Id: secret.ID, Role: request.GetRole(), Name: request.GetName(),
		Created: timestamppb.New(now), Creator: caller.GetId(), Expires: caller.GetExpires(),
	}
	var err error
	if !request.GetEveryProject() {
		if token.Project, err = address.ParseProject(request.GetProject()); err != nil {
			return nil, err
		}
	}
	if err := Allow(caller, accessv1.Role_ROLE_ADMIN, token.GetProject()); err != nil {
		return nil, err
	}
	if token.GetRole() < accessv1.Role_ROLE_VIEWER || token.GetRole() > accessv1.Role_ROLE_ADMIN {
		return nil, fault.Newf(fault.ErrInvalid, "a token's role is viewer, operator or admin")
	}
	if ttl := request.GetTtl(); ttl != nil {
		if ttl.AsDuration() <= 0 {
			return nil, fault.Newf(fault.ErrInvalid, "a token's time to live must be above zero")
		}
		end := now.Add(ttl.AsDuration())
		if own := caller.GetExpires(); own != nil && end.After(own.AsTime()) {
			return nil, fault.Newf(fault.ErrForbidden, "a token cannot outlast the one that makes it, which expires at %s", own.AsTime().Format(time.RFC3339))
		}
		token.Expires = timestamppb.New(end)
	}
	return token, address.CheckTokenName(token.GetName())
}

// Add stores a token that Draft has described.
func (k *Keyring) Add(ctx context.Context, token *accessv1.Token, secret pki.Token) error {
	token = proto.CloneOf(token)
	token.Hash = secret.Hash()
	return k.change(ctx, func(all *accessv1.Tokens) error {
		// A write can land although its answer says otherwise.
		if slices.ContainsFunc(all.GetTokens(), func(t *accessv1.Token) bool { return t.GetId() == token.GetId() }) {
			return nil
		}
		if err := makeRoom(all, token.GetProject()); err != nil {
			return err
		}
		all.Tokens = append(all.Tokens, token)
		return nil
	})
}

// makeRoom forgets tokens that have ended only as it must. Until then their use is recorded.
func makeRoom(all *accessv1.Tokens, project string) error {
	now := time.Now()
	ended := func(t *accessv1.Token) bool { return Ended(t, now) != nil }
	own := func(t *accessv1.Token) bool { return t.GetProject() == project }
	full := func() bool {
		return len(slices.DeleteFunc(slices.Clone(all.GetTokens()), func(t *accessv1.Token) bool { return !own(t) })) >= maxPerProject
	}
	if full() {
		oldest := slices.IndexFunc(all.GetTokens(), func(t *accessv1.Token) bool { return own(t) && ended(t) })
		if oldest < 0 {
			return fault.Newf(fault.ErrRefused, "a project has at most %d tokens; revoke one first", maxPerProject)
		}
		all.Tokens = slices.Delete(all.Tokens, oldest, oldest+1)
	}
	if proto.Size(all) > maxBytes {
		all.Tokens = slices.DeleteFunc(all.Tokens, ended)
	}
	if proto.Size(all) > maxBytes && project != EveryProject {
		return fault.Newf(fault.ErrRefused, "the server has no room for more tokens; revoke some first")
	}
	return nil
}

func manages(caller, token *accessv1.Token) bool {
	return Allow(caller, accessv1.Role_ROLE_ADMIN, token.GetProject()) == nil
}

// List returns the tokens that a caller manages.
func (k *Keyring) List(ctx context.Context, caller *accessv1.Token) ([]*accessv1.Token, error) {
	all, err := k.table.Get(ctx, EveryProject, tokensRow)
	tokens := slices.DeleteFunc(all.GetTokens(), func(t *accessv1.Token) bool { return !manages(caller, t) })
	for _, token := range tokens {
		token.Hash = nil
	}
	return tokens, err
}

// Revoke returns once no replica accepts a token. One that the caller does not
// manage is as one that does not exist.
func (k *Keyring) Revoke(ctx context.Context, caller *accessv1.Token, id string, force bool) error {
	err := k.change(ctx, func(all *accessv1.Tokens) error {
		i := slices.IndexFunc(all.GetTokens(), func(t *accessv1.Token) bool { return t.GetId() == id && manages(caller, t) })
		if i < 0 {
			return fault.Newf(fault.ErrNotFound, "no token has that id; see `tutti token list`")
		}
		token := all.GetTokens()[i]
		if token.GetRevoked() != nil {
			return nil
		}
		wasLasting := lastingAdmin(token)
		token.Revoked = timestamppb.Now()
		if wasLasting && !force && !slices.ContainsFunc(all.GetTokens(), lastingAdmin) {
			return fault.Newf(fault.ErrRefused, "this is the last admin token for every project that does not expire; make another first, or use --force")
		}
		return nil
	})
	if err != nil {
		return err
	}
	pause.For(ctx, freshness)
	return ctx.Err()
}

func lastingAdmin(t *accessv1.Token) bool {
	return t.GetRole() == accessv1.Role_ROLE_ADMIN && t.GetProject() == EveryProject && t.GetExpires() == nil && t.GetRevoked() == nil
}
