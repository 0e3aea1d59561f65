package orchestrator

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/cloud"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/kinds"
)

// opened is an account that is ready for calls.
type opened struct {
	provider.Provider
	name     string
	kind     provider.Kind
	settings provider.Settings
	// mask hides the account's secrets in what its cloud has said.
	mask func(string) string
}

func open(stored *accountv1.StoredAccount) (*opened, error) {
	kind, err := kinds.Named(stored.GetAccount().GetType())
	if err != nil {
		return nil, err
	}
	o := &opened{name: stored.GetAccount().GetName(), kind: kind, settings: account.Settings(stored), mask: account.Masker(stored)}
	if o.Provider, err = kind.Open(o.settings); err != nil {
		return nil, fault.Newf(fault.ErrInvalid, "%s", o.mask(err.Error()))
	}
	return o, nil
}

// networks asks the cloud for those that it has. Its errors lose their kinds, which
// a client would take for the orchestrator's own: a bad token, or a reason to try again.
func (o *opened) networks(ctx context.Context) ([]provider.Network, error) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	networks, err := o.Networks(ctx)
	if err != nil {
		return nil, fault.Newf(fault.ErrRefused, "the provider %q cannot list its networks: %s", o.name, o.mask(err.Error()))
	}
	return networks, nil
}

// openAccount reads an account afresh, so that a replaced secret applies to the next step.
func (s *Service) openAccount(ctx context.Context, project, name string) (_ *opened, err error) {
	var stored *accountv1.StoredAccount
	if s.store != nil {
		if stored, err = s.accountTable().Get(ctx, project, name); err != nil {
			return nil, err
		}
	}
	switch {
	case stored != nil:
		return open(stored)
	case s.embedded && name == account.Docker:
		return open(&accountv1.StoredAccount{Account: &accountv1.Account{Name: name, Type: account.Docker}})
	}
	return nil, s.noAccount(ctx, project, name)
}

// Call implements owner.Caller.
func (b binder) Call(ctx context.Context, task *modelv1.Task, say func(string)) *modelv1.Result {
	o, err := b.openAccount(ctx, task.GetId().GetDeployment().GetProject(), cloud.Account(task))
	if err != nil {
		return &modelv1.Result{Outcome: modelv1.Outcome_OUTCOME_FAILED, Cause: err.Error(), NeverStarted: true}
	}
	result := cloud.Run(ctx, task, o.Provider, b.machines, func(line string) { say(o.mask(line)) })
	result.Cause, result.Tail = o.mask(result.GetCause()), []byte(o.mask(string(result.GetTail())))
	return result
}
