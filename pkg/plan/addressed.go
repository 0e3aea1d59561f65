package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// computeSSH is a machine that has an address, at which Tutti installs an agent.
const computeSSH = "ssh"

// The operations that give such a machine its agent, and take it away.
const (
	InstallAgent = "install_agent"
	RemoveAgent  = "remove_agent"
)

// backByAddress gives each node an agent of its own, since which addresses lead
// to one machine cannot be known here. The agents on a machine take turns.
func (p *planner) backByAddress(node *modelv1.Node) *modelv1.Backing {
	sum := sha256.Sum256([]byte(p.options.GetScope() + "/" + node.GetId()))
	return &modelv1.Backing{Provider: computeSSH, Host: fmt.Sprintf("ssh-%x", sum[:8])}
}

// weaveCreation brings up a node's machine, and returns what is left of its own
// create and delete, to run once the machine has its agent and its artifacts.
func (p *planner) weaveCreation(w *weaver) (create, remove action) {
	create, remove = p.nodeAction(w.node, "create"), p.nodeAction(w.node, "delete")
	if p.backings[w.node.GetId()].GetProvider() == computeSSH && makesMachine(create, w.node) {
		var destroy action
		if remove.runsElsewhere() {
			destroy, remove = remove, action{}
		}
		w.run(phaseCreate, create, destroy)
		create = action{}
	}
	p.weaveBacking(w)
	return create, remove
}

// runsElsewhere reports whether an operation of a Compute node can run without its machine.
func (a action) runsElsewhere() bool {
	return a.operation.GetImplementation().GetOperationHost() == "ORCHESTRATOR" || a.processor() != nil
}

// createSets reports whether a node's own create has an output for one of its attributes.
func createSets(node *modelv1.Node, attribute string) bool {
	for _, iface := range node.GetInterfaces() {
		for _, output := range iface.GetOperations()["create"].GetOutputs() {
			if to := output.GetMapping().GetReference(); to.GetOwner() == node.GetId() && to.GetName() == attribute {
				return true
			}
		}
	}
	return false
}

// sshInputs say how a node's machine is reached. They leave out an address that
// only its agent reports, so that the teardown dials what the deploy did.
func sshInputs(node *modelv1.Node) map[string]*modelv1.Value {
	inputs := map[string]*modelv1.Value{}
	for _, name := range addressAttributes() {
		if createSets(node, name) {
			inputs[name], inputs["created"] = attributeValue(node, name), value.Bool(true)
		} else {
			inputs[name] = node.GetAttributes()[name]
		}
	}
	inputs["host_key"] = cmp.Or(node.GetProperties()["host_key"], node.GetAttributes()["host_key"])
	if createSets(node, "host_key") {
		inputs["host_key"] = attributeValue(node, "host_key")
	}
	// An administrators' endpoint may just as well be a web console.
	endpoint := node.GetCapabilities()["endpoint"].GetProperties()
	if protocol := endpoint["protocol"].GetText(); protocol == "" || protocol == "tcp" || protocol == "ssh" {
		inputs["port"], inputs["credential"] = endpoint["port"], endpoint["credential"]
	}
	if value.IsNull(inputs["credential"]) {
		inputs["credential"] = node.GetProperties()["credential"]
	}
	return inputs
}
