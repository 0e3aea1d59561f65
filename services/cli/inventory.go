package cli

import (
	"context"

	"github.com/spf13/cobra"

	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

func (a *app) inventoryCommand() *cobra.Command {
	return a.withServerVerbs("inventory", "Register resources that deployments may bind, and see who holds them",
		a.withProfilePath(a.addResourcesCommand()), a.listResourcesCommand(), a.removeResourceCommand())
}

func (a *app) addResourcesCommand() *cobra.Command {
	var flags inputFlags
	command := &cobra.Command{
		Use:   "add FILE",
		Short: "Register each node template of a file as a resource that exists",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withTemplate(args[0], flags, func(t *template) error {
				// A resource has no operations, so its artifacts are not needed.
				pkg, err := t.Package(source.Contents{Definitions: t.Definitions}, &a.findings)
				if err != nil {
					return err
				}
				request := &orchestratorv1.AddResourcesRequest{Project: a.project, Package: source.Definitions(pkg), Inputs: t.inputs}
				return a.withSession(command, func(ctx context.Context, s *session) error { return a.addResources(ctx, s, t, request) })
			})
		},
	}
	flags.register(command)
	return command
}

func (a *app) addResources(ctx context.Context, s *session, t *template, request *orchestratorv1.AddResourcesRequest) error {
	response, err := call(ctx, s, client.AddResources, request)
	if err != nil {
		return err
	}
	if err := a.report(t, response.GetDiagnostics()); err != nil {
		return err
	}
	a.showFindings()
	a.document["added"] = response.GetNames()
	a.narration().Sayf("Registered %s.", view.Count(len(response.GetNames()), "resource"))
	return nil
}

func (a *app) listResourcesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the resources, with their capacity, use and holders",
		RunE:  func(command *cobra.Command, _ []string) error { return a.withSession(command, a.listResources) },
	}
}

func (a *app) listResources(ctx context.Context, s *session) error {
	var resources []*inventoryv1.Entry
	if !s.empty() {
		response, err := call(ctx, s, client.ListResources, &orchestratorv1.ListResourcesRequest{Project: a.project})
		if err != nil {
			return err
		}
		resources = response.GetResources()
	}
	showList(a, "resources", resources, "The inventory is empty.", a.stdout.Inventory)
	return nil
}

func (a *app) removeResourceCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Forget a registered resource that no deployment holds",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withSession(command, func(ctx context.Context, s *session) (err error) {
				if s.empty() {
					_, err = inventory.Restore(nil).Remove(args[0])
				} else {
					_, err = call(ctx, s, client.RemoveResource, &orchestratorv1.RemoveResourceRequest{Project: a.project, Name: args[0]})
				}
				if err == nil {
					a.document["removed"] = args[0]
					a.narration().Sayf("Removed %q from the inventory.", args[0])
				}
				return err
			})
		},
	}
}
