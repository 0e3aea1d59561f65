package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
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

// planCommandFlags are all of plan's.
type planCommandFlags struct {
	planFlags
	update    updateFlags
	batch     batchFlag
	vnf       vnfFlags
	name, out string
}

func (a *app) planCommand() *cobra.Command {
	var flags planCommandFlags
	command := &cobra.Command{
		Use:   "plan [PATH]",
		Short: "Show what a deploy or an update would run, where, and after what",
		Example: "  tutti plan examples/hello --compute local --name hello --out hello.plan\n  tutti deploy hello.plan\n" +
			"  tutti plan --name shop -i port=8081",
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case flags.name == "" && len(args) == 0:
				return usagef("plan needs a PATH, or the --name of a deployment")
			case flags.name == "" && flags.out != "":
				return usagef("--out needs --name NAME: a saved plan is for one deployment")
			}
			err := checkPlanOutput(flags.out)
			isChange := len(args) == 0 || len(flags.update.unset) > 0 || flags.update.mend || flags.batch != 0
			if err == nil && !isChange && flags.name != "" {
				isChange, err = a.exists(command, flags.name)
			}
			switch {
			case err != nil:
				return err
			case !isChange:
				return a.planDeploy(command, args[0], &flags)
			case flags.vnf != vnfFlags{}:
				return usagef("--flavour and --level are for a new deployment: an update keeps them")
			case flags.name == "":
				return usagef("--unset, --mend and --batch need the --name of a deployment")
			}
			return a.planChange(command, optional(args, 0), &flags)
		},
	}
	command.Flags().StringVar(&flags.name, "name", "", "plan for the deployment `NAME`: its update, if it exists")
	command.Flags().StringVar(&flags.out, "out", "", "save the plan to `FILE`, for deploy or update (needs --name)")
	flags.register(command)
	flags.update.register(command)
	flags.batch.register(command)
	flags.vnf.register(command)
	a.registerServer(command)
	return command
}

func (a *app) planDeploy(command *cobra.Command, path string, flags *planCommandFlags) (err error) {
	request := &orchestratorv1.PlanRequest{WithModel: true, Save: flags.out != ""}
	if flags.name != "" {
		if request.Name, err = a.deploymentName(flags.name); err != nil {
			return err
		}
	}
	if request.Options, err = flags.compute.options(a.server); err != nil {
		return err
	}
	return a.withTemplate(path, flags.inputs, func(t *template) error {
		if request.Vnf, err = flags.vnf.shape(t); err != nil {
			return err
		}
		planned, err := a.planTemplate(command, t, request, flags.out)
		if err != nil {
			return err
		}
		a.printPlan(planned.GetPlan(), explain.Operations(planned.GetModel(), planned.GetPlan()))
		return a.savePlan(flags, planFile{Template: path, Sealed: planned.GetSaved()}, a.commandLine("deploy", flags.out))
	})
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

func (a *app) printPlan(planned *modelv1.Plan, explained []*modelv1.ExplainedOperation) {
	a.showFindings()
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
