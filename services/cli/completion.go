package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// completionPatience is how long a key press may wait for an orchestrator.
const completionPatience = 2 * time.Second

// completeOperand offers files for a PATH, a FILE or a DIR, and deployments for the NAME of one.
func (a *app) completeOperand(command *cobra.Command, args []string, typed string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	operands := strings.Fields(command.Use)[1:]
	if len(args) >= len(operands) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	kinds := strings.Split(strings.Trim(operands[len(args)], "[]."), "|")
	// Under another command, a NAME is that of an agent, a token and so on.
	if slices.Contains(kinds, "NAME") && command.Parent() == command.Root() {
		names = a.deploymentsNamed(command.Context(), typed)
	}
	if slices.ContainsFunc(kinds, func(kind string) bool { return kind == "PATH" || kind == "FILE" || kind == "DIR" }) {
		return names, cobra.ShellCompDirectiveDefault
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// deploymentsNamed is silent, and gives nothing on an error: the user is in the middle of a line.
func (a *app) deploymentsNamed(ctx context.Context, prefix string) (names []string) {
	if a.openSession() != nil || a.session.empty() {
		return nil
	}
	s := a.session
	s.noticef = func(string, ...any) {}
	// It stays for no guest and no errand.
	defer s.disconnect()
	ctx, cancel := context.WithTimeout(ctx, completionPatience)
	defer cancel()
	response, _ := call(ctx, s, client.List, &orchestratorv1.ListRequest{Project: a.project})
	for _, deployment := range response.GetDeployments() {
		// A shell may expand what it is offered, and a name may be another user's.
		if name := deployment.GetName().GetName(); strings.HasPrefix(name, prefix) && shellWord(name) == name {
			names = append(names, name)
		}
	}
	return names
}
