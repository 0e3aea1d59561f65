// Package ansible runs playbooks, against the agent's host or a task's target.
package ansible

import (
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/program"
)

// Name is the value of Task.runner that selects this runner.
const Name = "ansible"

// The variables that name memory files.
const (
	inputsFile = "TUTTI_INPUTS"
	reportFile = "TUTTI_REPORT"
)

//go:embed tutti_outputs.py
var callback []byte

// New returns a runner whose playbooks see the inherited variables.
func New(client *keeper.Client, inherited runner.Environment) *program.Runner {
	return program.New(client, inherited, tool{})
}

type tool struct{}

func (tool) Prepare(job runner.Job, inherited runner.Environment) (*program.Invocation, error) {
	executable, err := program.Find("ansible-playbook", inherited["PATH"])
	if err != nil {
		return nil, err
	}
	inputs, inputsErr := extraVariables(job)
	hosts, hostsErr := inventory(job.Task.GetTarget())
	declared, declaredErr := json.Marshal(job.Task.GetOutputs())
	if err := errors.Join(inputsErr, hostsErr, declaredErr); err != nil {
		return nil, err
	}
	scratch, err := program.Scratch(job, map[string][]byte{"tutti_outputs.py": callback, "inventory.json": hosts})
	if err != nil {
		return nil, err
	}
	playbook, err := layOut(job, filepath.Join(scratch, "package"))
	if err != nil {
		return nil, err
	}
	environment := maps.Clone(inherited)
	maps.Copy(environment, runner.Environment{
		// Ansible refuses to start in any locale that is not UTF-8.
		"LANG":                              "C.UTF-8",
		"PYTHONUNBUFFERED":                  "1",
		"ANSIBLE_CALLBACK_PLUGINS":          scratch,
		"ANSIBLE_LOCAL_TEMP":                filepath.Join(scratch, "tmp"),
		"ANSIBLE_HOST_KEY_CHECKING":         "True",
		"ANSIBLE_INVENTORY_UNPARSED_FAILED": "True",
		// Otherwise each module is written to disk, and its arguments to the system's log.
		"ANSIBLE_PIPELINING":       "True",
		"ANSIBLE_NO_TARGET_SYSLOG": "True",
		"TUTTI_DECLARED_OUTPUTS":   string(declared),
		// Ansible expands a path's variables twice, and follows links only the
		// first time. A memory file's link leads nowhere, so it is named the second.
		"TUTTI_INPUTS_LATER": "/$" + inputsFile,
	})
	return &program.Invocation{
		Arguments: []string{
			executable, "--inventory", filepath.Join(scratch, "inventory.json"), "--extra-vars", "@$TUTTI_INPUTS_LATER", playbook,
		},
		Environment: environment,
		Files:       map[string][]byte{inputsFile: inputs, reportFile: nil},
	}, nil
}

func (tool) Collect(files map[string][]byte, result *modelv1.Result) (err error) {
	var report struct {
		Matched bool                       `json:"matched"`
		Outputs map[string]json.RawMessage `json:"outputs"`
	}
	if json.Unmarshal(files[reportFile], &report) != nil {
		return errors.New("the playbook ended, but its outputs cannot be read")
	}
	if !report.Matched {
		return errors.New(`no play matched the host: use "hosts: all"`)
	}
	// Jinja makes text of numbers, so text is read by the attribute's type, as a shell's is.
	result.Variables = map[string][]byte{}
	for name, output := range report.Outputs {
		var text string
		if output[0] == '"' && json.Unmarshal(output, &text) == nil {
			result.Variables[name] = []byte(text)
			delete(report.Outputs, name)
		}
	}
	if len(report.Outputs) > 0 {
		result.OutputsFile, err = json.Marshal(report.Outputs)
	}
	return err
}
