package orchestrator

import (
	"context"
	"errors"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// binder fulfils requirements during a run, for its owner.
type binder struct{ *Service }

// Bind implements owner.Binder.
func (b binder) Bind(ctx context.Context, revision *enginev1.Revision, sequel *modelv1.Sequel) (*enginev1.Revise, error) {
	request := &processorv1.ProcessRequest{}
	if err := b.store.GetMessage(ctx, revision.GetRequest(), request); err != nil {
		return nil, err
	}
	request.Package, request.Sequel = &modelv1.Package{}, sequel
	if err := b.store.GetMessage(ctx, revision.GetPackage(), request.GetPackage()); err != nil {
		return nil, err
	}
	name, err := address.ParseDeployment(revision.GetName())
	if err != nil {
		return nil, err
	}
	var revise *enginev1.Revise
	err = b.untilReserved(ctx, name.Project, revision.GetUid(), func(snapshot *inventoryv1.Inventory) (err error) {
		// Completion does not count again what the deployment has of hosts.
		own := inventory.OnHosts(snapshot, inventory.Taken(sequel.GetEarlier(), revision.GetOptions().GetTenancies()))
		snapshot.Holders = append(snapshot.Holders, &inventoryv1.Holder{Uid: revision.GetUid(), Name: name.Name, Holdings: own})
		request.Inventory = snapshot
		revise, err = b.bind(ctx, name, revision, request)
		return err
	})
	return revise, err
}

// bind is one attempt, against one snapshot of the inventory.
func (b binder) bind(ctx context.Context, name address.Deployment, revision *enginev1.Revision, request *processorv1.ProcessRequest) (*enginev1.Revise, error) {
	processed, err := b.processor.Process(ctx, request)
	if err != nil {
		return nil, err
	}
	model := processed.GetModel()
	if model == nil {
		return nil, explain(processed.GetDiagnostics())
	}
	options, err := b.withPools(ctx, name.Project, revision.GetOptions())
	if err != nil {
		return nil, err
	}
	planned, diagnostics := plan.Deploy(model, request.GetPackage(), options)
	if planned == nil {
		return nil, explain(diagnostics)
	}
	revise := &enginev1.Revise{Base: revision.GetModel()}
	if revise.Model, err = b.store.PutMessage(ctx, model); err != nil {
		return nil, err
	}
	if revise.Plan, err = b.putPlan(ctx, planned); err != nil {
		return nil, err
	}
	return revise, b.replica.Ledger().ReserveModel(ctx, name, revision.GetUid(), model, options)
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
