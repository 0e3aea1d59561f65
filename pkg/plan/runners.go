package plan

// The runners of implementations other than shell scripts.
const (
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
