package cli

import (
	"context"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
)

// planFlags are what plan and deploy have in common.
type planFlags struct {
	inputs  inputFlags
	compute string
}

func (f *planFlags) register(command *cobra.Command) {
	f.inputs.register(command)
	command.Flags().StringVar(&f.compute, "compute", "", "back Compute nodes with this `PROVIDER`: local is the machine of the local agent")
}

func (f *planFlags) options() (*modelv1.PlanOptions, error) {
	if f.compute != "" && f.compute != "local" {
		return nil, usagef("--compute must be local, not %q", f.compute)
	}
	return &modelv1.PlanOptions{Compute: f.compute}, nil
}

func (a *app) planCommand() *cobra.Command {
	var flags planFlags
	command := &cobra.Command{
		Use:   "plan PATH",
		Short: "Show what a deploy would run, where, and after what",
		Args:  operands,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := flags.options()
			if err != nil {
				return err
			}
			return a.withTemplate(args[0], flags.inputs, func(t *template) error {
				pkg, err := t.Pack(&a.findings)
				if err != nil {
					return err
				}
				planned, err := a.plan(command, &orchestratorv1.PlanRequest{Package: pkg, Inputs: t.inputs, Options: options})
				if err != nil {
					return err
				}
				if err := a.report(t, planned.GetDiagnostics()); err != nil {
					return err
				}
				a.printPlan(planned.GetPlan())
				return nil
			})
		},
	}
	flags.register(command)
	a.registerServer(command)
	return command
}

func (a *app) plan(command *cobra.Command, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	// A home that is in use has a catalog and an inventory. A plan is no reason to make one.
	if home, err := embedded.FindHome(); a.server == "" && (err != nil || home.Unused()) {
		return embedded.Plan(command.Context(), request)
	}
	var response *orchestratorv1.PlanResponse
	err := a.withSession(command, func(ctx context.Context, s *session) (err error) {
		response, err = call(ctx, s, client.Plan, request)
		return err
	})
	return response, err
}

func (a *app) printPlan(planned *modelv1.Plan) {
	a.showFindings()
	if !a.json {
		a.stdout.Plan(planned)
		return
	}
	operations := []map[string]any{}
	waits := plan.AfterEach(planned)
	for i, step := range planned.GetSteps() {
		if plan.IsMilestone(step) {
			continue
		}
		after := []string{}
		for _, earlier := range waits[i] {
			after = append(after, planned.GetSteps()[earlier].GetId())
		}
		operation := map[string]any{
			"id": step.GetId(), "node": step.GetNode(), "operation": plan.OperationName(step),
			"placement": a.exported(step.GetPlacement()), "range": a.exported(step.GetRange()), "after": after,
		}
		if step.GetRelationship() != "" {
			operation["relationship"] = step.GetRelationship()
		}
		operations = append(operations, operation)
	}
	a.document["operations"] = operations
}
