package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// takeOperands has each command check and complete the arguments that its Use line names.
func (a *app) takeOperands(command *cobra.Command) {
	for _, verb := range command.Commands() {
		a.takeOperands(verb)
	}
	if !command.HasSubCommands() && !command.DisableFlagParsing {
		command.Args, command.ValidArgsFunction = operands, a.completeOperand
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
