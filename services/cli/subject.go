package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// subject is what a NAME|PATH argument names: a deployment, or what deploying a template would make.
type subject struct {
	// For a template, these are nil if a diagnostic stands in their way.
	model *modelv1.Model
	plan  *modelv1.Plan
	// Only a deployment has these.
	status       *modelv1.Status
	explanations []*modelv1.Explanation
	// Only a template has these. The diagnostics have not been reported.
	template    *modelv1.Template
	diagnostics []*modelv1.Diagnostic
}

// withSubject calls use with a deployment or a template. A deployment often has
// the name of its folder, and then a bare name means the deployment.
// reasonsOf, unless it is empty, names the nodes that a deployment is to explain.
func (a *app) withSubject(command *cobra.Command, argument, reasonsOf string, flags *planFlags, use func(subject) error) error {
	info, statErr := os.Stat(argument)
	forTemplate := flags.inputs.given() || flags.compute.given() || len(a.profilePath)+len(a.catalog) > 0 || a.trust != ""
	if !forTemplate && (statErr != nil || info.IsDir() && !strings.Contains(argument, "/")) {
		switch described, err := a.describe(command, argument, reasonsOf); {
		case err != nil:
			return err
		case described != nil:
			return use(subject{model: described.GetModel(), plan: described.GetPlan(), status: described.GetStatus(), explanations: described.GetExplanations()})
		case errors.Is(statErr, os.ErrNotExist):
			return fmt.Errorf("there is no deployment, file or folder named %q", argument)
		}
	}
	options, err := flags.compute.options(a.server)
	if err != nil {
		return err
	}
	return a.withTemplate(argument, flags.inputs, func(t *template) error {
		pkg, err := a.packToRun(t)
		if err != nil {
			return err
		}
		planned, err := a.plan(command, &orchestratorv1.PlanRequest{Package: pkg, Inputs: t.inputs, Options: options, WithModel: true})
		if err != nil {
			return err
		}
		return use(subject{model: planned.GetModel(), plan: planned.GetPlan(), template: t.Template, diagnostics: planned.GetDiagnostics()})
	})
}

// describe returns nil if no deployment has the name.
func (a *app) describe(command *cobra.Command, text, reasonsOf string) (described *orchestratorv1.DescribeResponse, err error) {
	err = a.withSession(command, func(ctx context.Context, s *session) (err error) {
		if s.empty() {
			return nil
		}
		described, err = call(ctx, s, client.Describe, &orchestratorv1.DescribeRequest{Name: &modelv1.DeploymentName{Project: a.project, Name: text}, ReasonsOf: reasonsOf})
		if err == nil {
			a.setOrigin(s.origin(described.GetStatus().GetSummary().GetUid()))
		}
		return err
	})
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrInvalid) {
		return nil, nil
	}
	return described, err
}
