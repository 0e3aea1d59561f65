package cli

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/catalog"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/tutti"
)

func (a *app) catalogEntries(command *cobra.Command) (entries []*catalogv1.Entry, err error) {
	err = a.withSession(command, func(ctx context.Context, s *session) error {
		if s.empty() {
			return nil
		}
		response, err := call(ctx, s, client.ListCatalog, &orchestratorv1.ListCatalogRequest{Project: a.project})
		entries = response.GetEntries()
		return err
	})
	return entries, err
}

func (a *app) catalogCommand() *cobra.Command {
	return a.withServerVerbs("catalog", "Keep templates that can stand in for the nodes of others",
		a.withProfilePath(a.catalogAddCommand()), a.catalogListCommand(), a.catalogRemoveCommand())
}

func (a *app) catalogAddCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:   "add PATH",
		Short: "Check a template that has substitution mappings, and store it with its files",
		RunE: func(command *cobra.Command, args []string) error {
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			request := &orchestratorv1.AddToCatalogRequest{Project: a.project, Name: cmp.Or(name, tutti.NameOf(path))}
			if err := address.CheckCatalogEntry(request.GetName()); err != nil {
				return usageError{err}
			}
			return a.withTemplate(args[0], inputFlags{}, func(t *template) error {
				if request.Package, err = t.Pack(&a.findings); err != nil {
					return err
				}
				return a.withSession(command, func(ctx context.Context, s *session) error { return a.addToCatalog(ctx, s, t, request) })
			})
		},
	}
	command.Flags().StringVar(&name, "name", "", "the entry's `NAME`; by default that of PATH, without its extension")
	return command
}

func (a *app) addToCatalog(ctx context.Context, s *session, t *template, request *orchestratorv1.AddToCatalogRequest) error {
	response, err := supplying(func() (*orchestratorv1.AddToCatalogResponse, error) {
		return call(ctx, s, client.AddToCatalog, request)
	},
		a.uploadFrom(ctx, s, t, request.GetPackage()))
	if err != nil {
		return err
	}
	if err := a.report(t, response.GetDiagnostics()); err != nil {
		return err
	}
	entry := response.GetEntry()
	a.showFindings()
	s.noteOrigins(map[string]string{catalog.Folder(entry): t.Root})
	if a.json {
		a.document["entry"] = a.exported(entry)
	} else {
		a.stdout.CatalogEntry(entry)
	}
	return nil
}

func (a *app) catalogListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the entries, and the node types that each can stand in for",
		RunE: func(command *cobra.Command, _ []string) error {
			entries, err := a.catalogEntries(command)
			if err == nil {
				showList(a, "entries", entries, "The catalog is empty.", a.stdout.Catalog)
			}
			return err
		},
	}
}

func (a *app) catalogRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove an entry; deployments that use it keep their own copy",
		RunE: func(command *cobra.Command, args []string) error {
			if err := address.CheckCatalogEntry(args[0]); err != nil {
				return usageError{err}
			}
			return a.withSession(command, func(ctx context.Context, s *session) error {
				if s.empty() {
					return catalog.NotFound(args[0])
				}
				if _, err := call(ctx, s, client.RemoveFromCatalog, &orchestratorv1.RemoveFromCatalogRequest{Project: a.project, Name: args[0]}); err != nil {
					return err
				}
				a.document["removed"] = args[0]
				a.resultf("Removed %s from the catalog.", args[0])
				return nil
			})
		},
	}
}
