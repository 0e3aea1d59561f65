package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/catalog"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/tutti"
)

// withCatalog gives --catalog to a command that completes a template.
func (a *app) withCatalog(command *cobra.Command) *cobra.Command {
	command.Flags().StringArrayVar(&a.catalog, "catalog", nil, "look for templates that can stand in for nodes under `DIR`; may be repeated")
	if command.Flags().Lookup("server") != nil {
		command.PreRun = func(*cobra.Command, []string) {
			a.storedCatalog = func() ([]*catalogv1.Entry, error) { return a.catalogEntries(command) }
		}
	}
	return a.withProfilePath(command)
}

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
	command := &cobra.Command{
		Use:   "catalog",
		Short: "Keep templates that can stand in for the nodes of others",
		Args:  operands,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(a.withProfilePath(a.catalogAddCommand()), a.catalogListCommand(), a.catalogRemoveCommand())
	for _, verb := range command.Commands() {
		a.registerServer(verb)
	}
	return command
}

func (a *app) catalogAddCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:   "add PATH",
		Short: "Check a template that has substitution mappings, and store it with its files",
		Args:  operands,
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
	response, err := call(ctx, s, client.AddToCatalog, request)
	if err == nil && len(response.GetMissing()) > 0 {
		if err := a.uploadMissing(ctx, s, t.Files, request.GetPackage(), response.GetMissing()); err != nil {
			return err
		}
		response, err = call(ctx, s, client.AddToCatalog, request)
	}
	if err != nil {
		return err
	}
	if err := a.report(t, response.GetDiagnostics()); err != nil {
		return err
	}
	entry := response.GetEntry()
	if entry == nil {
		return errors.New("the orchestrator still lacks files that were uploaded to it")
	}
	a.showFindings()
	a.noteOrigins(s, map[string]string{catalog.Folder(entry): t.Root})
	if a.json {
		a.document["entry"] = a.exported(entry)
	} else {
		a.stdout.CatalogEntry(entry)
	}
	return nil
}

// noteOrigins has the home remember where packages came from, by a deployment's uid or a part's folder.
func (a *app) noteOrigins(s *session, roots map[string]string) {
	if !s.embedded() {
		return
	}
	for key, root := range roots {
		if err := s.home.NoteOrigin(key, root); err != nil {
			a.noticef("Later commands will show paths from the package's root: %v", err)
			return
		}
	}
}

func (a *app) catalogListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the entries, and the node types that each can stand in for",
		Args:  operands,
		RunE:  func(command *cobra.Command, _ []string) error { return a.listCatalog(command) },
	}
}

func (a *app) listCatalog(command *cobra.Command) error {
	switch entries, err := a.catalogEntries(command); {
	case err != nil:
		return err
	case a.json:
		a.document["entries"] = exportedAll(a, entries)
	case len(entries) == 0:
		a.stderr.Sayf("The catalog is empty.")
	default:
		a.stdout.Catalog(entries, time.Now())
	}
	return nil
}

func (a *app) catalogRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove an entry; deployments that use it keep their own copy",
		Args:  operands,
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
				if a.document["removed"] = args[0]; !a.json {
					a.stdout.Sayf("Removed %s from the catalog.", args[0])
				}
				return nil
			})
		},
	}
}
