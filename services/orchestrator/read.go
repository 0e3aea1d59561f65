package orchestrator

import (
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/engine"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// List reads one record for each deployment.
func (s *Service) List(ctx context.Context, request *orchestratorv1.ListRequest) (*orchestratorv1.ListResponse, error) {
	project, err := address.ParseProject(request.GetProject())
	if err != nil {
		return nil, err
	}
	summaries, err := s.store.Summaries(ctx, project)
	return &orchestratorv1.ListResponse{Deployments: slices.DeleteFunc(summaries, engine.Removed)}, err
}

// Status reads the log, and so needs no owner.
func (s *Service) Status(ctx context.Context, request *orchestratorv1.StatusRequest) (*orchestratorv1.StatusResponse, error) {
	d, err := s.deployment(ctx, request.GetName())
	if err != nil {
		return nil, err
	}
	status := d.Status()
	return &orchestratorv1.StatusResponse{Status: status}, s.quoteFailures(ctx, d, status.GetSteps())
}

// Outputs hides sensitive values unless they are asked for.
func (s *Service) Outputs(ctx context.Context, request *orchestratorv1.OutputsRequest) (*orchestratorv1.OutputsResponse, error) {
	d, err := s.deployment(ctx, request.GetName())
	if err != nil {
		return nil, err
	}
	evaluate := d.Outputs
	if request.GetOfRun() {
		evaluate = d.RunOutputs
	}
	outputs, diagnostics := evaluate()
	if !request.GetShowSensitive() {
		for name, v := range outputs {
			outputs[name] = value.Redact(v)
		}
	}
	return &orchestratorv1.OutputsResponse{Outputs: outputs, Diagnostics: diagnostics}, nil
}

func (s *Service) deployment(ctx context.Context, requested *modelv1.DeploymentName) (*engine.Deployment, error) {
	name, err := address.ParseDeployment(requested)
	if err != nil {
		return nil, err
	}
	return replay.Existing(ctx, s.store, name)
}

// quoteFailures adds the template's line to each step that has a cause.
func (s *Service) quoteFailures(ctx context.Context, d *engine.Deployment, steps []*modelv1.StepStatus) error {
	failures := slices.DeleteFunc(slices.Clone(steps), func(step *modelv1.StepStatus) bool { return step.GetCause() == "" })
	if len(failures) == 0 {
		return nil
	}
	// The lines of another revision are not in this package, and nor are the places of its secrets in this model.
	current := d.IsCurrent()
	failures = slices.DeleteFunc(failures, func(step *modelv1.StepStatus) bool { return !current(step.GetId()) })
	pkg := &modelv1.Package{}
	if err := s.store.GetMessage(ctx, d.Revision().GetPackage(), pkg); err != nil {
		return err
	}
	quotes := make([]*modelv1.Diagnostic, len(failures))
	for i, step := range failures {
		quotes[i] = &modelv1.Diagnostic{Range: step.GetRange()}
	}
	diag.Withhold(quotes, d.Model().GetSecrets())
	diag.AddSourceLines(quotes, source.FS(pkg))
	for i, step := range failures {
		step.SourceLine = quotes[i].GetSourceLine()
	}
	return nil
}
