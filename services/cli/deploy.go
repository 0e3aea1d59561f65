package cli

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func (a *app) deployCommand() *cobra.Command {
	var flags planFlags
	var vnf vnfFlags
	var name string
	var detach bool
	command := &cobra.Command{
		Use:     "deploy PATH",
		Short:   "Deploy a template or a saved plan, and show its outputs",
		Example: "  tutti deploy examples/hello --name hello --compute local",
		RunE: func(command *cobra.Command, args []string) (err error) {
			saved, err := readPlanFile(command, args[0])
			if err != nil {
				return err
			}
			if saved != nil && saved.Change {
				return a.updateSaved(command, args[0], saved, cmp.Or(name, saved.Name), changeFlags{detach: detach})
			}
			if saved != nil {
				return a.deploySaved(command, args[0], saved, cmp.Or(name, saved.Name), detach)
			}
			if name == "" {
				return usagef("deploy needs --name NAME, by which later commands know the deployment")
			}
			request := &orchestratorv1.DeployRequest{Uid: rand.Text()}
			if request.Name, err = a.deploymentName(name); err != nil {
				return err
			}
			if request.Options, err = flags.compute.options(a.server); err != nil {
				return err
			}
			if err := a.checkDetach(detach); err != nil {
				return err
			}
			return a.withTemplate(args[0], flags.inputs, func(t *template) error {
				request.Inputs = t.inputs
				if request.Vnf, err = vnf.shape(t); err != nil {
					return err
				}
				if request.Package, err = a.packToRun(t); err != nil {
					return err
				}
				return a.deployAndFollow(command, t, request, detach)
			})
		},
	}
	command.Flags().StringVar(&name, "name", "", "the deployment's `NAME` (required, unless a saved plan has it)")
	flags.register(command)
	vnf.register(command)
	registerDetach(command, &detach)
	a.registerServer(command)
	return command
}

// deploySaved reads the plan's template and inputs files again, for the orchestrator to compare.
func (a *app) deploySaved(command *cobra.Command, path string, saved *planFile, name string, detach bool) (err error) {
	if !command.Flags().Changed("project") {
		a.project = saved.Project
	}
	request := &orchestratorv1.DeployRequest{Uid: rand.Text(), Saved: saved.Sealed}
	if request.Name, err = a.deploymentName(name); err != nil {
		return err
	}
	if err := a.checkDetach(detach); err != nil {
		return err
	}
	a.readAsPlanned(saved)
	return a.withTemplate(saved.Template, inputFlags{files: saved.InputFiles}, func(t *template) error {
		if !saved.Piped {
			request.Inputs = t.inputs
		}
		if request.Package, err = a.packToRun(t, path); err != nil {
			return err
		}
		return a.deployAndFollow(command, t, request, detach)
	})
}

func (a *app) deployAndFollow(command *cobra.Command, t *template, request *orchestratorv1.DeployRequest, detach bool) error {
	return a.withSession(command, func(ctx context.Context, s *session) error {
		summary, err := a.deploy(ctx, s, t, request)
		if err != nil {
			return err
		}
		return a.follow(ctx, s, summary, following{detach: detach})
	})
}

// deploy starts the run, after uploading the files that the orchestrator lacks.
func (a *app) deploy(ctx context.Context, s *session, t *template, request *orchestratorv1.DeployRequest) (*modelv1.Summary, error) {
	response, err := supplying(func() (*orchestratorv1.DeployResponse, error) { return start(ctx, s, client.Deploy, request) },
		a.uploadFrom(ctx, s, t, request.GetPackage()))
	if err != nil {
		return nil, err
	}
	if err := a.report(t, response.GetDiagnostics()); err != nil {
		return nil, err
	}
	a.showFindings()
	s.noteTemplate(response.GetSummary().GetUid(), t)
	return response.GetSummary(), nil
}
