package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// readTime bounds a read of a cloud for which a user waits.
const readTime = time.Minute

// accountService serves AccountService.
type accountService struct {
	accountv1.UnimplementedAccountServiceServer
	*Service
}

func (s *Service) accountTable() store.Table[*accountv1.StoredAccount] {
	return store.TableOf[*accountv1.StoredAccount](s.store, "accounts")
}

// accounts lists a project's, by name.
func (s *Service) accounts(ctx context.Context, project string) ([]*accountv1.Account, error) {
	if s.store == nil {
		return nil, nil
	}
	rows, err := s.accountTable().List(ctx, project)
	accounts := make([]*accountv1.Account, len(rows))
	for i, row := range rows {
		accounts[i] = row.GetAccount()
	}
	slices.SortFunc(accounts, func(a, b *accountv1.Account) int { return strings.Compare(a.GetName(), b.GetName()) })
	return accounts, err
}

func (a accountService) ListAccounts(ctx context.Context, request *accountv1.ListAccountsRequest) (*accountv1.ListAccountsResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	accounts, err := a.accounts(ctx, project)
	return &accountv1.ListAccountsResponse{Accounts: accounts}, err
}

func (a accountService) AddAccount(ctx context.Context, request *accountv1.AddAccountRequest) (*accountv1.AddAccountResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err = cmp.Or(err, account.CheckName(request.GetName())); err != nil {
		return nil, err
	}
	response := &accountv1.AddAccountResponse{}
	return response, a.accountTable().Change(ctx, project, request.GetName(), func(before *accountv1.StoredAccount) (*accountv1.StoredAccount, error) {
		after, err := a.admit(ctx, project, request, before)
		response.Account = after.GetAccount()
		return after, err
	})
}

// admit returns what a request makes of an account, which may not exist yet.
func (a accountService) admit(ctx context.Context, project string, request *accountv1.AddAccountRequest, before *accountv1.StoredAccount,
) (*accountv1.StoredAccount, error) {
	var replaced *accountv1.Account
	if request.GetReplace() {
		if replaced = before.GetAccount(); replaced == nil {
			return nil, a.noAccount(ctx, project, request.GetName())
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
	if err := a.checkReach(ctx, kind, before.GetAccount(), after.GetAccount()); err != nil {
		return nil, err
	}
	if err := a.checkStays(ctx, project, kind, before.GetAccount(), after.GetAccount()); err != nil {
		return nil, err
	}
	after.Account.Changed = timestamppb.Now()
	opened, err := open(after)
	if err == nil && !request.GetUnchecked() {
		_, err = opened.networks(ctx)
	}
	return after, err
}

// checkReach keeps a project's admin from choosing where a server sends requests, which
// could be anything on its network, and from its Docker engine, which gives root.
func (a accountService) checkReach(ctx context.Context, kind provider.Kind, before, after *accountv1.Account) error {
	if a.embedded || access.Allow(access.Caller(ctx), accessv1.Role_ROLE_ADMIN, access.EveryProject) == nil {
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
func (a accountService) checkStays(ctx context.Context, project string, kind provider.Kind, before, after *accountv1.Account) error {
	// The implicit account of an embedded home may be in use too.
	if before == nil && (!a.embedded || after.GetName() != account.Docker) {
		return nil
	}
	for _, setting := range kind.Settings {
		if setting.Locates && before.GetSettings()[setting.Name] != after.GetSettings()[setting.Name] {
			if err := a.checkUnused(ctx, project, after.GetName()); err != nil {
				return fmt.Errorf("cannot change %s: %w", setting.Name, err)
			}
		}
	}
	return nil
}

func (a accountService) RemoveAccount(ctx context.Context, request *accountv1.RemoveAccountRequest) (*accountv1.RemoveAccountResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	name := request.GetName()
	return &accountv1.RemoveAccountResponse{}, a.accountTable().Change(ctx, project, name, func(before *accountv1.StoredAccount) (*accountv1.StoredAccount, error) {
		if before == nil {
			return nil, a.noAccount(ctx, project, name)
		}
		return nil, a.checkUnused(ctx, project, name)
	})
}

func (s *Service) noAccount(ctx context.Context, project, name string) error {
	accounts, err := s.accounts(ctx, project)
	if err != nil {
		return err
	}
	_, err = account.Find(accounts, name)
	return cmp.Or(err, fault.Newf(fault.ErrUnavailable, "the provider %q is being added", name))
}

// checkUnused refuses an account that a deployment needs, if only to be undeployed.
func (s *Service) checkUnused(ctx context.Context, project, name string) error {
	summaries, err := s.store.Summaries(ctx, project)
	if err != nil {
		return err
	}
	for _, summary := range slices.DeleteFunc(summaries, engine.Removed) {
		d, err := s.deployment(ctx, summary.GetName())
		if ignoreNotFound(err) != nil {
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
