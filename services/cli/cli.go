// Package cli is the tutti command. Each command has a file, and is listed in
// commands.go. It is the one package that wires the services together.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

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
