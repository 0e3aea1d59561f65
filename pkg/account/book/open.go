package book

import (
	"context"
	"time"

	"github.com/tutti-tosca/tutti/pkg/account"
	"github.com/tutti-tosca/tutti/pkg/fault"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/provider/kinds"
)

// readTime bounds a read of a cloud for which a user waits.
const readTime = time.Minute

// Opened is an account that is ready for calls.
type Opened struct {
	Provider provider.Provider
	Kind     provider.Kind
	Settings provider.Settings
	// Mask hides the account's secrets in what its cloud has said.
	Mask func(string) string

	name string
}

// Open reads an account afresh, so that a replaced secret applies to the next step.
func (b *Book) Open(ctx context.Context, project, name string) (_ *Opened, err error) {
	var stored *accountv1.StoredAccount
	if b.store != nil {
		if stored, err = b.table().Get(ctx, project, name); err != nil {
			return nil, err
		}
	}
	switch {
	case stored != nil:
		return open(stored)
	case b.embedded && name == account.Docker:
		return open(&accountv1.StoredAccount{Account: &accountv1.Account{Name: name, Type: account.Docker}})
	}
	return nil, b.missing(ctx, project, name)
}

func open(stored *accountv1.StoredAccount) (*Opened, error) {
	kind, err := kinds.Named(stored.GetAccount().GetType())
	if err != nil {
		return nil, err
	}
	o := &Opened{name: stored.GetAccount().GetName(), Kind: kind, Settings: account.Settings(stored), Mask: account.Masker(stored)}
	if o.Provider, err = kind.Open(o.Settings); err != nil {
		return nil, fault.Newf(fault.ErrInvalid, "%s", o.Mask(err.Error()))
	}
	return o, nil
}

// Networks asks the cloud for those that it has. Its errors lose their kinds, which
// a client would take for the orchestrator's own: a bad token, or a reason to try again.
func (o *Opened) Networks(ctx context.Context) ([]provider.Network, error) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	networks, err := o.Provider.Networks(ctx)
	if err != nil {
		return nil, fault.Newf(fault.ErrRefused, "the provider %q cannot list its networks: %s", o.name, o.Mask(err.Error()))
	}
	return networks, nil
}
