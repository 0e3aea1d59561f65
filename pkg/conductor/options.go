package conductor

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/account"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/machine"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

func overridden(options, by *modelv1.PlanOptions) *modelv1.PlanOptions {
	merged := proto.CloneOf(options)
	proto.Merge(merged, by)
	return merged
}

// scoped returns options under which the hosts that a provider makes are one deployment's own.
func scoped(options *modelv1.PlanOptions, scope string) *modelv1.PlanOptions {
	own := overridden(&modelv1.PlanOptions{}, options)
	own.Scope = scope
	return own
}

func makesComputes(options *modelv1.PlanOptions) bool {
	return options.GetCompute() != "" && options.GetCompute() != plan.ComputeInventory
}

// checkCompute refuses a --compute that names nothing.
func (c *Conductor) checkCompute(ctx context.Context, project, compute string) error {
	builtIn := []string{plan.ComputeLocal, plan.ComputeDocker, plan.ComputeInventory}
	if compute == "" || slices.Contains(builtIn, compute) {
		return nil
	}
	kinds, err := c.accounts.Kinds(ctx, project)
	if err != nil || kinds[compute] != "" {
		return err
	}
	return account.NotAmong(slices.AppendSeq(builtIn, maps.Keys(kinds)), compute)
}

// withPools returns a copy of the options that also has the pools and the accounts that a project knows.
// Accounts are not stored with a revision, since one that is in use can neither go nor change its type.
func (c *Conductor) withPools(ctx context.Context, project string, options *modelv1.PlanOptions) (*modelv1.PlanOptions, error) {
	accounts, err := c.accounts.Kinds(ctx, project)
	if err != nil {
		return nil, err
	}
	pools, err := c.pools(ctx, project)
	return overridden(&modelv1.PlanOptions{Accounts: accounts, Pools: pools}, options), err
}

func (c *Conductor) pools(ctx context.Context, project string) ([]string, error) {
	if c.store == nil {
		return nil, nil
	}
	embedded, err := c.store.Pools(ctx)
	if err != nil {
		return nil, err
	}
	enrolled, err := c.fleet.Pools(ctx, project)
	return append(embedded, enrolled...), err
}

// lodge completes the user's options for planning: with this machine's facts, the pools and accounts, and the hosts that it chooses.
func (c *Conductor) lodge(ctx context.Context, project string, model *modelv1.Model, given *modelv1.PlanOptions, snapshot *inventoryv1.Inventory,
) (options *modelv1.PlanOptions, diagnostics []*modelv1.Diagnostic, err error) {
	if options, err = c.withPools(ctx, project, overridden(&modelv1.PlanOptions{Local: machine.Facts()}, given)); err != nil {
		return nil, nil, err
	}
	options.Tenancies, diagnostics, err = plan.Lodge(ctx, model, options, snapshot)
	return options, diagnostics, err
}
