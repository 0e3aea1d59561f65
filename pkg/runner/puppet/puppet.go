// Package puppet applies manifests: at once on the agent's host, or in three
// tasks, of which only the one on a processor sees the manifest.
package puppet

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/keeper"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/runner/program"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// The values of Task.runner that select this package's runners.
const (
	// Name compiles a manifest and applies it.
	Name = "puppet"
	// FactsName gathers a target's facts.
	FactsName = "puppet-facts"
	// CompileName makes a catalog of a manifest and those facts.
	CompileName = "puppet-compile"
	// ApplyName applies that catalog.
	ApplyName = "puppet-apply"
)

// The variables that name memory files.
const (
	inputsFile  = "TUTTI_INPUTS"
	factsFile   = "TUTTI_FACTS"
	catalogFile = "TUTTI_CATALOG"
	productFile = "TUTTI_PRODUCT"
)

const (
	// Puppet's own packages keep it off the usual search path.
	vendorPath    = "/opt/puppetlabs/bin"
	systemModules = "/etc/puppet/code/modules:/usr/share/puppet/modules:/etc/puppetlabs/code/modules:/opt/puppetlabs/puppet/modules"
	hieraConfig   = "version: 5\nhierarchy: [{name: inputs, data_hash: json_data, datadir: ., path: inputs.json}]\n"
)

//go:embed puppet.sh
var script []byte

// New returns the runner that has one of this package's names.
func New(client *keeper.Client, inherited runner.Environment, name string) *program.Runner {
	return program.New(client, inherited, mode(name))
}

type mode string

func (m mode) Prepare(job runner.Job, inherited runner.Environment) (*program.Invocation, error) {
	puppet, err := program.Find("puppet", inherited["PATH"]+":"+vendorPath)
	if err != nil {
		return nil, err
	}
	bash, err := program.Find("bash", inherited["PATH"])
	if err != nil {
		return nil, err
	}
	directory, err := job.WorkingDirectory()
	if err != nil {
		return nil, err
	}
	invocation := &program.Invocation{Environment: maps.Clone(inherited), Files: map[string][]byte{}}
	// Ruby reads files in the locale's encoding.
	invocation.Environment["LANG"] = "C.UTF-8"
	if err := m.addFiles(job, invocation); err != nil {
		return nil, err
	}
	scratch, err := program.Scratch(job, map[string][]byte{"puppet.sh": script, "hiera.yaml": []byte(hieraConfig)})
	if err != nil {
		return nil, err
	}
	manifest := filepath.Join(job.Directory, job.Task.GetFile())
	modules := []string{filepath.Join(directory, "modules"), systemModules}
	if job.Task.GetFile() != "" {
		modules = append([]string{filepath.Join(filepath.Dir(manifest), "modules")}, modules...)
	}
	invocation.Arguments = []string{
		bash, filepath.Join(scratch, "puppet.sh"), string(m), puppet, scratch, strings.Join(modules, ":"), manifest, nodeName(job.Task),
	}
	return invocation, nil
}

func (m mode) addFiles(job runner.Job, invocation *program.Invocation) (err error) {
	files := invocation.Files
	switch m {
	case Name:
		files[runner.OutputsVariable] = nil
		files[inputsFile], err = hieraData(job)
	case FactsName:
		files[productFile], invocation.MaxFileSize = nil, maxParcelContent
	case CompileName:
		files[productFile], invocation.MaxFileSize = nil, maxParcelContent
		if files[factsFile], err = targetFacts(job.Task); err == nil {
			files[inputsFile], err = hieraData(job)
		}
	case ApplyName:
		files[runner.OutputsVariable] = nil
		files[catalogFile], err = unpack(job.Task, catalogParcel)
	}
	return err
}

func (m mode) Collect(files map[string][]byte, result *modelv1.Result) (err error) {
	switch m {
	case FactsName:
		result.OutputsFile, err = pack(factsParcel, files[productFile])
	case CompileName:
		result.OutputsFile, err = pack(catalogParcel, files[productFile])
	default:
		result.OutputsFile = files[runner.OutputsVariable]
	}
	return err
}

// hieraData gives inputs through Hiera, since as facts they would clash with the host's own.
func hieraData(job runner.Job) ([]byte, error) {
	variables, err := job.Variables()
	if err != nil {
		return nil, err
	}
	var entries []*modelv1.Entry
	for name, v := range variables {
		if name != factsParcel {
			entries = append(entries, value.Entry(name, v))
		}
	}
	// Hiera would fill in whatever stands in %{}.
	return bytes.ReplaceAll(value.AppendJSON(nil, value.Map(entries...)), []byte("%{"), []byte("%{literal('%')}{")), nil
}

// nodeName is the target's name as Puppet can take it: in lower case, and fit to name a file.
func nodeName(task *modelv1.Task) string {
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, strings.ToLower(task.GetTarget().GetName())), "-.")
}

// targetFacts returns the facts that the target gave, under the name that it has in the task.
func targetFacts(task *modelv1.Task) ([]byte, error) {
	name := nodeName(task)
	if name == "" {
		return nil, errors.New("a catalog cannot be compiled for a target that has no name")
	}
	text, err := unpack(task, factsParcel)
	if err != nil {
		return nil, err
	}
	var facts struct {
		Name   string                     `json:"name"`
		Values map[string]json.RawMessage `json:"values"`
	}
	if json.Unmarshal(text, &facts) != nil || facts.Values == nil {
		return nil, fmt.Errorf("the facts of %s cannot be read", name)
	}
	facts.Name, facts.Values["clientcert"] = name, value.AppendJSONString(nil, name)
	return json.Marshal(facts)
}
