package cli

import "github.com/spf13/cobra"

// Commands returns the tree of commands, to be documented and not run.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := withVerbs("tutti", "Tutti validates, plans and deploys TOSCA service templates.")
	root.SilenceErrors, root.SilenceUsage = true, true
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
	a.takeOperands(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// withVerbs returns a command that does nothing but hold others.
func withVerbs(name, short string, verbs ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return command.Help()
			}
			if near := command.SuggestionsFor(args[0]); len(near) > 0 {
				return usagef("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return usagef("unknown command %q", args[0])
		},
	}
	command.AddCommand(verbs...)
	return command
}

// withServerVerbs is withVerbs for commands that all go to an orchestrator.
func (a *app) withServerVerbs(name, short string, verbs ...*cobra.Command) *cobra.Command {
	for _, verb := range verbs {
		a.registerServer(verb)
	}
	return withVerbs(name, short, verbs...)
}
