package orchestrator

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/export"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/machine"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/source"
)

// Plan stores nothing.
func (s *Service) Plan(ctx context.Context, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	snapshot, err := s.inventoryOf(ctx, address.DefaultProject, "")
	if err != nil {
		return nil, err
	}
	return Plan(ctx, s.processor, request, snapshot)
}

// Plan answers a plan request, which needs no store.
func Plan(ctx context.Context, processor processorv1.ProcessorServiceClient, request *orchestratorv1.PlanRequest, snapshot *inventoryv1.Inventory) (*orchestratorv1.PlanResponse, error) {
	prepared, err := prepare(ctx, processor, request, snapshot)
	response := &orchestratorv1.PlanResponse{Plan: prepared.plan, Diagnostics: prepared.diagnostics}
	if request.GetWithModel() && prepared.model != nil {
		response.Model = export.Redacted(prepared.model)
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
	model       *modelv1.Model
	plan        *modelv1.Plan
	diagnostics []*modelv1.Diagnostic
}

func prepare(ctx context.Context, processor processorv1.ProcessorServiceClient, request proposal, snapshot *inventoryv1.Inventory) (prepared, error) {
	pkg := request.GetPackage()
	if err := source.Check(pkg); err != nil {
		return prepared{}, err
	}
	processed, err := processor.Process(ctx, &processorv1.ProcessRequest{Package: source.Definitions(pkg), Inputs: request.GetInputs(), Inventory: snapshot})
	if processed.GetModel() == nil {
		return prepared{diagnostics: processed.GetDiagnostics()}, err
	}
	options := &modelv1.PlanOptions{Local: machine.Describe()}
	proto.Merge(options, request.GetOptions())
	planned, diagnostics := plan.Deploy(processed.GetModel(), pkg, options)
	diag.Withhold(diagnostics, processed.GetModel().GetSecrets())
	diag.AddSourceLines(diagnostics, source.FS(pkg))
	return prepared{processed.GetModel(), planned, append(processed.GetDiagnostics(), diagnostics...)}, nil
}
