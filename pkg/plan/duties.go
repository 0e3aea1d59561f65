package plan

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// Duty is an operation that a lifecycle runs: a template's, or one of Tutti's own.
type Duty struct {
	Interface, Name string
	// Role is the lifecycle operation that it is, or is a part of. Making a
	// Compute's machine has the role "create", and so has placing artifacts.
	Role      string
	Operation *modelv1.Operation
}

// String returns its name as a step has it, such as "Standard.create".
func (d Duty) String() string { return d.Interface + "." + d.Name }

// ID returns the id of its step.
func (d Duty) ID(owner string) string { return OperationID(owner, d.Interface, d.Name) }

// IsBuiltIn reports whether Tutti itself carries it out.
func (d Duty) IsBuiltIn() bool { return action{operation: d.Operation}.isBuiltIn() }

// Duties answers what the lifecycles of a model run, without planning them.
type Duties struct{ p *planner }

// NewDuties returns the duties of a graph's model.
func NewDuties(g *topology.Graph) Duties {
	return Duties{&planner{model: g.Model(), topology: g, backings: map[string]*modelv1.Backing{}}}
}

// OfNode returns what builds a node, and the machine behind it if it is a Compute.
// Its artifacts are left to [StagedArtifacts].
func (d Duties) OfNode(node *modelv1.Node, edition *modelv1.Edition) (duties []Duty, backing *modelv1.Backing) {
	if isOutside(node) {
		return nil, nil
	}
	p := d.p
	p.pkg, p.options = edition.GetPackage(), edition.GetOptions()
	p.backings[node.GetId()] = p.serve(node)
	if p.ownsCompute(node) {
		backing = p.backings[node.GetId()]
	}
	w := weaver{node: node}
	p.weaveMaking(&w)
	for _, v := range w.vertices {
		switch {
		case v.action.stages(), v.callsProvider() && v.action.name == awaitAgent:
		case v.action.name == readOperation && topology.IsObserved(node):
			duties = withDuty(duties, readOperation, v.action)
		case v.callsProvider():
			duties = withDuty(duties, "create", providerDuty(v.action))
		case v.backing != nil && v.action.name == InstallAgent:
			// Another key opens the same machine.
			delete(v.action.operation.GetInputs(), "credential")
			fallthrough
		default:
			duties = withDuty(duties, "create", v.action)
		}
	}
	for _, role := range [...]string{"modify", "configure", "start"} {
		duties = withDuty(duties, role, p.nodeAction(node, role))
	}
	return duties, backing
}

// OfRelationship returns what builds a relationship, tells it of a change, and removes it.
// The edition is its source's.
func (d Duties) OfRelationship(r *modelv1.Relationship, edition *modelv1.Edition) (duties []Duty) {
	if p := d.p; isAttachment(p.topology, r) {
		p.pkg, p.options = edition.GetPackage(), edition.GetOptions()
		backing := p.serve(p.topology.Node(r.GetSource()))
		attach, detach := attachmentActions(p.topology, r, backing)
		mount, unmount := p.mountActions(r, backing)
		for _, a := range [...]action{attach, detach, mount, unmount} {
			duties = withDuty(duties, a.name, a)
		}
	}
	for _, role := range [...]string{
		"pre_configure_source", "pre_configure_target", "post_configure_source", "post_configure_target",
		"add_target", "add_source", "target_changed", "remove_target", "remove_source",
	} {
		duties = withDuty(duties, role, d.p.relationshipAction(r, role))
	}
	return duties
}

func withDuty(duties []Duty, role string, a action) []Duty {
	if !a.exists() {
		return duties
	}
	return append(duties, Duty{a.iface, a.name, role, a.operation})
}
