package cli

import (
	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/explain"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

func (a *app) explainCommand() *cobra.Command {
	var flags planFlags
	command := &cobra.Command{
		Use:   "explain NAME|PATH NODE",
		Short: "Say why a node has its targets, its hosts and its waits",
		Long: "Say where a node came from, why each of its requirements has its target, and why each of its operations\n" +
			"runs where and when it does. NODE is a node template or one instance, of a deployment or of a template.",
		RunE: func(command *cobra.Command, args []string) error {
			return a.withSubject(command, args[0], args[1], &flags, func(s subject) error {
				a.findings.Add(s.diagnostics...)
				if s.model == nil {
					return a.settle()
				}
				explanations, err := s.explain(args[1])
				if err != nil {
					return err
				}
				if a.json {
					a.document["nodes"] = exportedAll(a, explanations)
				} else {
					a.stdout.Explanations(explanations)
				}
				// A model that cannot be planned still has reasons, which may be what is at fault.
				if diag.HasErrors(s.diagnostics) {
					return a.settle()
				}
				a.showFindings()
				return nil
			})
		},
	}
	flags.register(command)
	a.registerServer(command)
	return command
}

// explain returns the reasons that a deployment gave. It works out a template's, and the error for an unknown node.
func (s subject) explain(node string) ([]*modelv1.Explanation, error) {
	if len(s.explanations) > 0 {
		return s.explanations, nil
	}
	return explain.Node(s.model, s.plan, node)
}
