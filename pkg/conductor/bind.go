package conductor

import (
	"context"
	"errors"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/change"
	"github.com/tutti-tosca/tutti/pkg/engine"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/replay"
)

// Bind implements owner.Binder.
func (c *Conductor) Bind(ctx context.Context, revision *enginev1.Revision, sequel *modelv1.Sequel) (*enginev1.Revise, error) {
	request := &processorv1.ProcessRequest{}
	if err := c.store.GetMessage(ctx, revision.GetRequest(), request); err != nil {
		return nil, err
	}
	request.Package, request.Sequel = &modelv1.Package{}, sequel
	if err := c.store.GetMessage(ctx, revision.GetPackage(), request.GetPackage()); err != nil {
		return nil, err
	}
	name, err := address.ParseDeployment(revision.GetName())
	if err != nil {
		return nil, err
	}
	var revise *enginev1.Revise
	err = c.untilReserved(ctx, name.Project, revision.GetUid(), func(snapshot *inventoryv1.Inventory) (err error) {
		// Completion does not count again what the deployment has of hosts.
		own := inventory.OnHosts(snapshot, inventory.Taken(sequel.GetEarlier(), revision.GetOptions().GetTenancies()))
		snapshot.Holders = append(snapshot.Holders, &inventoryv1.Holder{Uid: revision.GetUid(), Name: name.Name, Holdings: own})
		request.Inventory = snapshot
		revise, err = c.bind(ctx, name, revision, request)
		return err
	})
	return revise, err
}

// bind is one attempt, against one snapshot of the inventory.
func (c *Conductor) bind(ctx context.Context, name address.Deployment, revision *enginev1.Revision, request *processorv1.ProcessRequest) (*enginev1.Revise, error) {
	processed, _, err := c.processWithNetworks(ctx, name.Project, revision.GetOptions().GetCompute(), request.GetPackage(), request)
	if err != nil {
		return nil, err
	}
	model := processed.GetModel()
	if model == nil {
		return nil, explain(processed.GetDiagnostics())
	}
	options, err := c.withPools(ctx, name.Project, revision.GetOptions())
	if err != nil {
		return nil, err
	}
	revise := &enginev1.Revise{Base: revision.GetModel()}
	var planned *modelv1.Plan
	// Only a first deploy and a change have binding steps.
	if revision.GetNumber() > 1 {
		planned, err = c.planChange(ctx, name, revise, model, &modelv1.Edition{Package: request.GetPackage(), Options: options})
	} else {
		planned, err = planOrExplain(plan.Deploy(model, request.GetPackage(), options))
	}
	if err != nil {
		return nil, err
	}
	if request.GetVnf() != nil {
		d, err := replay.Existing(ctx, c.store, name)
		if err != nil {
			return nil, err
		}
		earlier := d.Plan()
		planned.Request, planned.Earlier = earlier.GetRequest(), earlier.GetEarlier()
		plan.KeepHooks(planned, earlier)
	}
	if revise.Model, err = c.store.PutMessage(ctx, model); err != nil {
		return nil, err
	}
	if revise.Plan, err = c.putPlan(ctx, planned); err != nil {
		return nil, err
	}
	return revise, c.replica.Ledger().ReserveModel(ctx, name, revision.GetUid(), model, options)
}

// planChange plans the change that is under way again, from what stood when it
// began, and notes in revise what it stores for that.
func (c *Conductor) planChange(ctx context.Context, name address.Deployment, revise *enginev1.Revise, model *modelv1.Model, edition *modelv1.Edition) (*modelv1.Plan, error) {
	d, err := replay.Existing(ctx, c.store, name)
	if err != nil {
		return nil, err
	}
	if d.Revision().GetModel() != revise.GetBase() || d.Documents().Difference == nil {
		return nil, engine.ErrStale
	}
	editions, err := c.editions(ctx, d)
	if err != nil {
		return nil, err
	}
	former, difference := d.Former(editions), change.Extend(d.Documents().Difference, d.Model(), model)
	planned, err := planOrExplain(plan.Change(plan.Changing{
		Standing: former, Difference: difference, Model: model, Edition: edition, Batch: int(d.Plan().GetBatch()),
	}))
	if err != nil {
		return nil, err
	}
	planned.Name, planned.Request = d.Plan().GetName(), d.Plan().GetRequest()
	revise.Standing, revise.Difference, err = c.putStanding(ctx, former, difference, model)
	return planned, err
}

func planOrExplain(planned *modelv1.Plan, diagnostics []*modelv1.Diagnostic) (*modelv1.Plan, error) {
	if planned == nil {
		return nil, explain(diagnostics)
	}
	return planned, nil
}

// explain words the errors among diagnostics as the cause of a step's failure.
func explain(diagnostics []*modelv1.Diagnostic) error {
	var lines []string
	for _, d := range diagnostics {
		if d.GetSeverity() != modelv1.Severity_SEVERITY_ERROR {
			continue
		}
		lines = append(lines, d.GetMessage())
		for _, related := range d.GetRelated() {
			lines = append(lines, related.GetMessage())
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
