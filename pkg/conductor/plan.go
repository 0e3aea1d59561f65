package conductor

import (
	"context"

	"github.com/tutti-tosca/tutti/pkg/account/book"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/fault"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	storev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/store/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Plan stores nothing.
func (c *Conductor) Plan(ctx context.Context, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	if request.GetSave() && request.GetVnf() != nil {
		return nil, fault.Newf(fault.ErrInvalid, "the plan of a VNF's flavour cannot be saved: deploy its package")
	}
	draft, err := c.draftPlan(ctx, project, request)
	if err != nil {
		return nil, err
	}
	snapshot, err := c.inventoryOf(ctx, project, "")
	if err != nil {
		return nil, err
	}
	catalog, err := c.store.Catalog(ctx, project)
	if err != nil {
		return nil, err
	}
	return c.plan(ctx, project, request, snapshot, catalog, draft)
}

// Plan answers for a project whose inventory and catalog are empty, which needs no store.
func Plan(ctx context.Context, processor processorv1.ProcessorServiceClient, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	return (&Conductor{processor: processor, accounts: book.New(nil, true)}).plan(ctx, request.GetProject(), request, &inventoryv1.Inventory{}, nil, nil)
}

func (c *Conductor) plan(ctx context.Context, project string, request *orchestratorv1.PlanRequest, snapshot *inventoryv1.Inventory,
	catalog *catalogv1.Catalog, draft *storev1.SavedPlan,
) (*orchestratorv1.PlanResponse, error) {
	prepared, err := c.prepare(ctx, project, request, request.GetVnf(), snapshot, catalog)
	response := &orchestratorv1.PlanResponse{Plan: prepared.plan, Diagnostics: prepared.diagnostics}
	if request.GetWithModel() && prepared.model != nil {
		response.Model = export.Redacted(prepared.model)
	}
	if draft != nil && prepared.plan != nil {
		response.Saved, err = c.savePlan(draft, request.GetPackage(), prepared)
	}
	return response, err
}

// proposal is what a plan request and a deploy request have in common.
type proposal interface {
	GetPackage() *modelv1.Package
	GetInputs() *modelv1.Inputs
	GetOptions() *modelv1.PlanOptions
}

// prepared has no plan if any diagnostic is an error.
type prepared struct {
	// pkg has what was drawn from the catalog.
	pkg         *modelv1.Package
	model       *modelv1.Model
	plan        *modelv1.Plan
	tenancies   map[string]*modelv1.Tenancy
	diagnostics []*modelv1.Diagnostic
	// edition is what the plan was made with, and given has the arguments of its hooks.
	edition *modelv1.Edition
	given   map[string]*modelv1.Value
}

// prepare has a shape only for a VNF.
func (c *Conductor) prepare(ctx context.Context, project string, request proposal, shape *modelv1.VnfShape,
	snapshot *inventoryv1.Inventory, catalog *catalogv1.Catalog,
) (prepared, error) {
	if err := source.Check(request.GetPackage()); err != nil {
		return prepared{}, err
	}
	processed, pkg, err := c.processWithNetworks(ctx, project, request.GetOptions().GetCompute(), request.GetPackage(), &processorv1.ProcessRequest{
		Inputs: request.GetInputs(), Inventory: snapshot, Catalog: catalog, NewComputes: makesComputes(request.GetOptions()), Vnf: shape,
	})
	if processed.GetModel() == nil {
		return prepared{diagnostics: processed.GetDiagnostics()}, err
	}
	options, diagnostics, err := c.lodge(ctx, project, processed.GetModel(), request.GetOptions(), snapshot)
	if err != nil {
		return prepared{}, err
	}
	var planned *modelv1.Plan
	if !diag.HasErrors(diagnostics) {
		var more []*modelv1.Diagnostic
		planned, more = plan.Deploy(processed.GetModel(), pkg, options)
		diagnostics = append(diagnostics, more...)
	}
	diag.Withhold(diagnostics, processed.GetModel().GetSecrets())
	diag.AddSourceLines(diagnostics, source.FS(pkg))
	return prepared{
		pkg: pkg, model: processed.GetModel(), plan: planned, tenancies: options.GetTenancies(),
		diagnostics: append(processed.GetDiagnostics(), diagnostics...), edition: &modelv1.Edition{Package: pkg, Options: options},
	}, nil
}
