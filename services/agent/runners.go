package agent

import (
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/ansible"
	"github.com/tutti-tosca/tutti/pkg/runner/container"
	"github.com/tutti-tosca/tutti/pkg/runner/mount"
	"github.com/tutti-tosca/tutti/pkg/runner/puppet"
	"github.com/tutti-tosca/tutti/pkg/runner/shell"
	"github.com/tutti-tosca/tutti/pkg/runner/staged"
)

// withDocker adds the runners that need an engine, which those in a container lack.
func withDocker(all map[string]runner.Runner, client *keeper.Client, keeperCommand []string) map[string]runner.Runner {
	all[container.Name] = container.New(client, keeperCommand)
	all[runner.InContainer] = container.NewScripts(client, keeperCommand)
	return all
}

// runners returns an agent's runners, by Task.runner.
func runners(client *keeper.Client) map[string]runner.Runner {
	inherited := runner.Inherited()
	all := map[string]runner.Runner{
		staged.Name:      staged.Runner{},
		shell.Name:       shell.New(client, inherited),
		shell.PythonName: shell.NewPython(client, inherited),
		mount.Name:       mount.New(client, inherited),
		ansible.Name:     ansible.New(client, inherited),
	}
	for _, name := range []string{puppet.Name, puppet.FactsName, puppet.CompileName, puppet.ApplyName} {
		all[name] = puppet.New(client, inherited, name)
	}
	return all
}
