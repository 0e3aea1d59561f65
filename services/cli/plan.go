package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// planFlags are what plan and deploy have in common.
type planFlags struct {
	inputs  inputFlags
	compute computeFlags
}

func (f *planFlags) register(command *cobra.Command) {
	f.inputs.register(command)
	f.compute.register(command)
}

func (a *app) planCommand() *cobra.Command {
	var flags planFlags
	var name, out string
	command := &cobra.Command{
		Use:     "plan PATH",
		Short:   "Show what a deploy would run, where, and after what",
		Example: "  tutti plan examples/hello --compute local --name hello --out hello.plan\n  tutti deploy hello.plan",
		Args:    operands,
		RunE: func(command *cobra.Command, args []string) error {
			request, err := a.planRequest(&flags, name, out)
			if err != nil {
				return err
			}
			return a.withTemplate(args[0], flags.inputs, func(t *template) error {
				planned, err := a.planTemplate(command, t, request, out)
				if err != nil {
					return err
				}
				a.printPlan(planned.GetModel(), planned.GetPlan())
				if out == "" {
					return nil
				}
				if err := a.writePlanFile(out, name, args[0], flags.inputs, planned.GetSaved()); err != nil {
					return err
				}
				a.document["file"] = out
				a.narration().Advise(view.Advice{Command: a.commandLine("deploy", out), Purpose: "run exactly this plan"})
				return nil
			})
		},
	}
	command.Flags().StringVar(&name, "name", "", "plan for the deployment `NAME`, which must be free")
	command.Flags().StringVar(&out, "out", "", "save the plan to `FILE`, for deploy (needs --name)")
	flags.register(command)
	a.registerServer(command)
	return command
}

func (a *app) planRequest(flags *planFlags, name, out string) (request *orchestratorv1.PlanRequest, err error) {
	request = &orchestratorv1.PlanRequest{WithModel: true, Save: out != ""}
	switch {
	case name != "":
		if request.Name, err = a.deploymentName(name); err != nil {
			return nil, err
		}
	case out != "":
		return nil, usagef("--out needs --name NAME: a saved plan is for one deployment")
	}
	if request.Options, err = flags.compute.options(a.server); err != nil {
		return nil, err
	}
	return request, checkPlanOutput(out)
}

func (a *app) planTemplate(command *cobra.Command, t *template, request *orchestratorv1.PlanRequest, out string) (planned *orchestratorv1.PlanResponse, err error) {
	request.Inputs = t.inputs
	// As with an inputs file, the saved plan stays behind if it lies in the folder.
	if request.Package, err = a.packToRun(t, out); err != nil {
		return nil, err
	}
	if planned, err = a.plan(command, request); err != nil {
		return nil, err
	}
	return planned, a.report(t, planned.GetDiagnostics())
}

func (a *app) plan(command *cobra.Command, request *orchestratorv1.PlanRequest) (*orchestratorv1.PlanResponse, error) {
	request.Project = a.project
	// A home that is in use has a catalog and an inventory. Only a plan to be sealed is a reason to make one.
	if home, err := embedded.FindHome(); a.server == "" && !request.GetSave() && (err != nil || home.Unused()) {
		return embedded.Plan(command.Context(), request)
	}
	var response *orchestratorv1.PlanResponse
	err := a.withSession(command, func(ctx context.Context, s *session) (err error) {
		response, err = call(ctx, s, client.Plan, request)
		return err
	})
	return response, err
}

func (a *app) printPlan(model *modelv1.Model, planned *modelv1.Plan) {
	a.showFindings()
	explained := explain.Operations(model, planned)
	if !a.json {
		a.stdout.Plan(explained)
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
			"why": explained[len(operations)].GetWhy(), "waits": exportedAll(a, explained[len(operations)].GetWaits()),
		}
		if step.GetRelationship() != "" {
			operation["relationship"] = step.GetRelationship()
		}
		operations = append(operations, operation)
	}
	a.document["operations"] = operations
}
