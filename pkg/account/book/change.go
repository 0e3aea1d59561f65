package book

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/kinds"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Add stores or replaces an account. Only an admin of every project may choose where a server sends requests.
func (b *Book) Add(ctx context.Context, project string, request *accountv1.AddAccountRequest) (added *accountv1.Account, err error) {
	if err := account.CheckName(request.GetName()); err != nil {
		return nil, err
	}
	err = b.table().Change(ctx, project, request.GetName(), func(before *accountv1.StoredAccount) (*accountv1.StoredAccount, error) {
		after, err := b.admit(ctx, project, request, before)
		added = after.GetAccount()
		return after, err
	})
	return added, err
}

// admit returns what a request makes of an account, which may not exist yet.
func (b *Book) admit(ctx context.Context, project string, request *accountv1.AddAccountRequest, before *accountv1.StoredAccount,
) (*accountv1.StoredAccount, error) {
	var replaced *accountv1.Account
	if request.GetReplace() {
		if replaced = before.GetAccount(); replaced == nil {
			return nil, b.missing(ctx, project, request.GetName())
		}
	}
	kind, err := kinds.Named(cmp.Or(request.GetType(), replaced.GetType()))
	if err != nil {
		return nil, err
	}
	after, err := account.New(request.GetName(), kind, request.GetSettings(), replaced)
	if err != nil {
		return nil, err
	}
	same := before.GetAccount().GetType() == kind.Name && maps.Equal(account.Settings(before), account.Settings(after))
	if before != nil && replaced == nil && !same {
		return nil, fault.Newf(fault.ErrExists, "there is already a provider named %q: use --replace to change it", request.GetName())
	}
	if err := b.checkReach(ctx, kind, before.GetAccount(), after.GetAccount()); err != nil {
		return nil, err
	}
	if err := b.checkStays(ctx, project, kind, before.GetAccount(), after.GetAccount()); err != nil {
		return nil, err
	}
	after.Account.Changed = timestamppb.Now()
	opened, err := open(after)
	if err == nil && !request.GetUnchecked() {
		_, err = opened.Networks(ctx)
	}
	return after, err
}

// checkReach keeps a project's admin from choosing where a server sends requests, which
// could be anything on its network, and from its Docker engine, which gives root.
func (b *Book) checkReach(ctx context.Context, kind provider.Kind, before, after *accountv1.Account) error {
	if b.embedded || access.Allow(access.Caller(ctx), accessv1.Role_ROLE_ADMIN, access.EveryProject) == nil {
		return nil
	}
	if kind.Name == account.Docker {
		return fault.Newf(fault.ErrForbidden, "a docker provider gives root on the server's machine, so only an admin of every project may add one")
	}
	for name, endpoint := range account.Endpoints(kind, after.GetSettings()) {
		if endpoint != before.GetSettings()[name] {
			return fault.Newf(fault.ErrForbidden,
				"only an admin of every project may set %s, as the server sends requests there; once one has added the provider, --replace changes the rest", name)
		}
	}
	return nil
}

// checkStays keeps deployments from losing sight of their objects, which they would take for deleted.
func (b *Book) checkStays(ctx context.Context, project string, kind provider.Kind, before, after *accountv1.Account) error {
	// The implicit account of an embedded home may be in use too.
	if before == nil && (!b.embedded || after.GetName() != account.Docker) {
		return nil
	}
	for _, setting := range kind.Settings {
		if setting.Locates && before.GetSettings()[setting.Name] != after.GetSettings()[setting.Name] {
			if err := b.checkUnused(ctx, project, after.GetName()); err != nil {
				return fmt.Errorf("cannot change %s: %w", setting.Name, err)
			}
		}
	}
	return nil
}

// Remove is refused while a deployment needs the account.
func (b *Book) Remove(ctx context.Context, project, name string) error {
	return b.table().Change(ctx, project, name, func(before *accountv1.StoredAccount) (*accountv1.StoredAccount, error) {
		if before == nil {
			return nil, b.missing(ctx, project, name)
		}
		return nil, b.checkUnused(ctx, project, name)
	})
}

// checkUnused refuses an account that a deployment needs, if only to be undeployed.
func (b *Book) checkUnused(ctx context.Context, project, name string) error {
	summaries, err := b.store.Summaries(ctx, project)
	if err != nil {
		return err
	}
	for _, summary := range slices.DeleteFunc(summaries, engine.Removed) {
		d, err := replay.Existing(ctx, b.store, address.Deployment{Project: project, Name: summary.GetName().GetName()})
		if fault.IgnoreNotFound(err) != nil {
			return err
		}
		if d != nil && usesAccount(d, name) {
			return fault.Newf(fault.ErrRefused, "the deployment %q uses the provider %q: undeploy it first", summary.GetName().GetName(), name)
		}
	}
	return nil
}

func usesAccount(d *engine.Deployment, name string) bool {
	return slices.ContainsFunc(d.Revisions(), func(r *enginev1.Revision) bool { return r.GetOptions().GetCompute() == name }) ||
		slices.ContainsFunc(slices.Concat(d.Model().GetNodes(), d.Documents().Standing.GetModel().GetNodes()), func(node *modelv1.Node) bool {
			return value.String(node.GetProperties()["provider"]) == name
		})
}
