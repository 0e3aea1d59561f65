package orchestrator

import (
	"context"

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
	"github.com/tutti-tosca/tutti/pkg/machine"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Plan stores nothing.
func (s *Service) Plan(ctx context.Context, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	if request.GetSave() && request.GetVnf() != nil {
		return nil, fault.Newf(fault.ErrInvalid, "the plan of a VNF's flavour cannot be saved: deploy its package")
	}
	draft, err := s.draftPlan(ctx, project, request)
	if err != nil {
		return nil, err
	}
	snapshot, err := s.inventoryOf(ctx, project, "")
	if err != nil {
		return nil, err
	}
	catalog, err := s.store.Catalog(ctx, project)
	if err != nil {
		return nil, err
	}
	return s.plan(ctx, project, request, snapshot, catalog, draft)
}

// Plan answers for a project whose inventory and catalog are empty, which needs no store.
func Plan(ctx context.Context, processor processorv1.ProcessorServiceClient, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	return (&Service{processor: processor, embedded: true}).plan(ctx, request.GetProject(), request, &inventoryv1.Inventory{}, nil, nil)
}

func (s *Service) plan(ctx context.Context, project string, request *orchestratorv1.PlanRequest, snapshot *inventoryv1.Inventory,
	catalog *catalogv1.Catalog, draft *storev1.SavedPlan,
) (*orchestratorv1.PlanResponse, error) {
	prepared, err := s.prepare(ctx, project, request, request.GetVnf(), snapshot, catalog)
	response := &orchestratorv1.PlanResponse{Plan: prepared.plan, Diagnostics: prepared.diagnostics}
	if request.GetWithModel() && prepared.model != nil {
		response.Model = export.Redacted(prepared.model)
	}
	if draft != nil && prepared.plan != nil {
		response.Saved, err = s.savePlan(draft, request.GetPackage(), prepared)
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
func (s *Service) prepare(ctx context.Context, project string, request proposal, shape *modelv1.VnfShape,
	snapshot *inventoryv1.Inventory, catalog *catalogv1.Catalog,
) (prepared, error) {
	if err := source.Check(request.GetPackage()); err != nil {
		return prepared{}, err
	}
	processed, pkg, err := s.processWithNetworks(ctx, project, request.GetOptions().GetCompute(), request.GetPackage(), &processorv1.ProcessRequest{
		Inputs: request.GetInputs(), Inventory: snapshot, Catalog: catalog, NewComputes: makesComputes(request.GetOptions()), Vnf: shape,
	})
	if processed.GetModel() == nil {
		return prepared{diagnostics: processed.GetDiagnostics()}, err
	}
	options, diagnostics, err := s.lodge(ctx, project, processed.GetModel(), request.GetOptions(), snapshot)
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

func makesComputes(options *modelv1.PlanOptions) bool {
	return options.GetCompute() != "" && options.GetCompute() != plan.ComputeInventory
}

// lodge completes the user's options for planning: with this machine's facts, the pools and accounts, and the hosts that it chooses.
func (s *Service) lodge(ctx context.Context, project string, model *modelv1.Model, given *modelv1.PlanOptions, snapshot *inventoryv1.Inventory,
) (options *modelv1.PlanOptions, diagnostics []*modelv1.Diagnostic, err error) {
	if options, err = s.withPools(ctx, project, overridden(&modelv1.PlanOptions{Local: machine.Facts()}, given)); err != nil {
		return nil, nil, err
	}
	options.Tenancies, diagnostics, err = plan.Lodge(ctx, model, options, snapshot)
	return options, diagnostics, err
}
