package plan

import (
	"path"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
)

// The runners of implementations that are files.
const (
	ShellRunner   = "shell"
	PythonRunner  = "python"
	AnsibleRunner = "ansible"
	PuppetRunner  = "puppet"
)

// A manifest that has a processor takes three tasks, each with a runner of its
// own. What one gives as an output, through Result.outputs_file, is opaque text
// that the next takes as a sensitive input of the same name.
const (
	// PuppetFactsRunner runs on the target, needs no file, and gives PuppetFacts.
	PuppetFactsRunner = "puppet-facts"
	// PuppetCompileRunner runs on the processor. It takes the manifest, the
	// operation's inputs, Task.target and PuppetFacts, and gives PuppetCatalog.
	PuppetCompileRunner = "puppet-compile"
	// PuppetApplyRunner runs on the target and needs no file. It takes
	// PuppetCatalog, and the operation's inputs so as to mask their secrets.
	PuppetApplyRunner = "puppet-apply"

	PuppetFacts   = "tutti_puppet_facts"
	PuppetCatalog = "tutti_puppet_catalog"
)

// Runner names the runner for an implementation: by its type, or by its file's
// extension where it has no type that says more than "a file".
func Runner(types *modelv1.Types, artifact *modelv1.Artifact) (name string, ok bool) {
	if name, ok := builtInRunner(artifact); ok {
		return name, true
	}
	name = fileRunner(types.GetArtifact(), artifact)
	return name, name != ""
}

// fileRunner names the runner for an artifact that is a file, or returns "".
func fileRunner(types map[string]*modelv1.Type, artifact *modelv1.Artifact) string {
	kind, extension := artifact.GetType(), strings.TrimPrefix(path.Ext(fileName(artifact)), ".")
	switch {
	case kind == "" && extension == "":
		return ShellRunner
	case kind != "" && kind != normative.File && kind != normative.Implementation:
		return typeRunner(types, kind)
	case extension == "yml" || extension == "yaml":
		return AnsibleRunner
	default:
		return extensionRunner(extension)
	}
}

// typeRunner knows the types that profiles and other orchestrators define for
// themselves: by the end of a name, nearest first, or else by file_ext.
func typeRunner(types map[string]*modelv1.Type, kind string) string {
	for _, name := range append([]string{kind}, types[kind].GetAncestors()...) {
		switch strings.ToLower(name[strings.LastIndexAny(name, ".:")+1:]) {
		case "bash":
			return ShellRunner
		case "python":
			return PythonRunner
		case "ansible", "ansibleplaybook":
			return AnsibleRunner
		case "puppet", "puppetmanifest":
			return PuppetRunner
		}
	}
	for _, extension := range types[kind].GetFileExtensions() {
		if name := extensionRunner(extension); name != "" {
			return name
		}
	}
	return ""
}

// extensionRunner leaves out YAML: a type with that file_ext may be anything.
func extensionRunner(extension string) string {
	switch extension {
	case "sh", "bash":
		return ShellRunner
	case "py":
		return PythonRunner
	case "ansible":
		return AnsibleRunner
	case "pp":
		return PuppetRunner
	default:
		return ""
	}
}
