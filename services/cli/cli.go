// Package cli is the tutti command. Each command has a file, and is listed in
// root. It is the one package that wires the services together.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/diag"
	catalogv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/catalog/v1"
	"github.com/tutti-tosca/tutti/services/cli/embedded"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// Exit statuses.
const (
	exitFailed      exitStatus = 1
	exitUsage       exitStatus = 2
	exitInterrupted exitStatus = 130
)

// exitStatus is an error that ends a command which has already said why.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// app is the state of one run of the program.
type app struct {
	stdout, stderr     *view.Screen
	json               bool
	server             string
	project, tokenFile string
	catalog            []string
	// storedCatalog is set by a command that hands its template to an orchestrator.
	storedCatalog func() ([]*catalogv1.Entry, error)
	profilePath   []string
	trust         string
	// github prints diagnostics as annotations, and strict makes errors of them all.
	github, strict bool
	// document gathers what --format json prints when the command ends.
	document map[string]any
	// printed means that the command has written a document of its own.
	printed bool
	// findings are the diagnostics that have not been shown yet.
	findings diag.List
	// locate turns a path within the package into one that the user can open.
	locate func(file string) string
	// gatheredFrom gives the URL or path of a file that was drawn into the package, if that is known.
	gatheredFrom func(file string) string
	progress     *view.Progress
	session      *session
	// parsed is what the command has packed, for the services that it may come to run.
	parsed embedded.Parsed
}

// Main runs the program with the given arguments, and returns its exit status.
func Main(args []string) int {
	collectLate()
	a := &app{stdout: view.NewScreen(os.Stdout), stderr: view.NewScreen(os.Stderr), document: map[string]any{}}
	a.setOrigin("")
	root := a.root()
	root.SetArgs(args)
	command, err := root.ExecuteC()
	if errors.As(err, &usageError{}) && asksForJSON(args) {
		a.json = true
	}
	status := a.finish(command, err)
	if a.session != nil {
		a.session.close()
	}
	return int(status)
}

// Commands returns the tree of commands, to be documented and not run.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "tutti",
		Short: "Tutti validates, plans and deploys TOSCA service templates.",
		Args:  cobra.ArbitraryArgs,
		RunE: func(root *cobra.Command, args []string) error {
			if len(args) == 0 {
				return root.Help()
			}
			if near := root.SuggestionsFor(args[0]); len(near) > 0 {
				return usagef("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return usagef("unknown command %q", args[0])
		},
		SuggestionsMinimumDistance: 2,
		SilenceErrors:              true,
		SilenceUsage:               true,
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	root.PersistentFlags().Var(formatFlag{usual: "text", json: &a.json}, "format", "print text, or one JSON document")
	addGroup(root, "Templates:", a.initCommand(), a.withProfilePath(a.validateCommand()), a.withCatalog(a.compileCommand()), a.withCatalog(a.planCommand()),
		a.withProfilePath(a.packageCommand()))
	addGroup(root, "Running:", a.withCatalog(a.deployCommand()), a.runCommand(), a.notifyCommand(), a.resumeCommand(), a.cancelCommand(), a.undeployCommand())
	addGroup(root, "Changing:", a.withCatalog(a.updateCommand()), a.rollbackCommand(), a.scaleCommand(), a.healCommand())
	addGroup(root, "Inspecting:", a.listCommand(), a.statusCommand(), a.historyCommand(), a.logsCommand(), a.eventsCommand(), a.outputsCommand(),
		a.withCatalog(a.explainCommand()), a.withCatalog(a.graphCommand()), a.uiCommand())
	addGroup(root, "Sharing:", a.catalogCommand(), a.inventoryCommand())
	addGroup(root, "Access:", a.tokenCommand(), a.agentCommand(), a.providerCommand(), a.auditCommand())
	addGroup(root, "Safekeeping:", a.backupCommand(), a.restoreCommand())
	addGroup(root, "Serving:", a.serveCommand(), a.clusterCommand())
	root.AddCommand(a.versionCommand(), keeperCommand(), hostAgentCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// operands requires the arguments that a command's Use line names. There, [THIS] may be left out, and THIS... repeated.
func operands(command *cobra.Command, args []string) error {
	names := strings.Fields(command.Use)[1:]
	nameOf := func(i int) string { return strings.Trim(names[min(i, len(names)-1)], "[].") }
	switch {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return usagef("%s needs a %s", command.Name(), nameOf(len(args)))
	case len(args) > len(names) && !strings.Contains(command.Use, "..."):
		// A stray argument is often an input that lost its -i, and may be a secret.
		stray, _, _ := strings.Cut(args[len(names)], "=")
		return usagef("unexpected argument %q", stray)
	case slices.Contains(args, ""):
		return usagef("the %s is empty", nameOf(slices.Index(args, "")))
	}
	return nil
}

// optional returns an argument, or "" if it was left out.
func optional(args []string, index int) string {
	if index < len(args) {
		return args[index]
	}
	return ""
}

// finish says why a command failed, and prints its document.
func (a *app) finish(command *cobra.Command, err error) exitStatus {
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		status = exitFailed
		a.showFindings()
		a.stderr.Error(err)
		a.document["error"] = err.Error()
		if errors.As(err, &usageError{}) {
			status = exitUsage
			a.stderr.Sayf("See '%s --help'.", command.CommandPath())
		}
	}
	if err := cmp.Or(a.printDocument(), a.stdout.Err()); err != nil && status == 0 {
		a.stderr.Error(err)
		return exitFailed
	}
	return status
}
