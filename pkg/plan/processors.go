package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// ProcessorOf returns where an implementation is sent in place of its host, or nil.
func ProcessorOf(i *modelv1.Implementation) *modelv1.Processor {
	return cmp.Or(i.GetProcessor(), i.GetPrimary().GetProcessor())
}

func (a action) processor() *modelv1.Processor { return ProcessorOf(a.operation.GetImplementation()) }

// place says where an operation runs. A processor comes before every other rule.
func (p *planner) place(v *vertex, diagnostics *diag.List) *modelv1.Placement {
	processor := v.action.processor()
	if processor == nil {
		return p.placeByHost(v, diagnostics)
	}
	placement := &modelv1.Placement{Queue: address.Queue{Pool: processor.GetPool()}.Proto()}
	if processor.GetPool() == "" {
		placement = p.placeOnNode(v, processor, diagnostics)
	}
	// A processor may well act for a host that has no agent.
	if !p.isShared(v) && v.action.operation.GetImplementation().GetOperationHost() == "" {
		diagnostics = &diag.List{}
	}
	placement.Rule, placement.About = modelv1.PlacementRule_PLACEMENT_RULE_PROCESSOR, p.placeByHost(v, diagnostics)
	return placement
}

// placeOnNode places an operation where the scripts of its processor's node run.
func (p *planner) placeOnNode(v *vertex, processor *modelv1.Processor, diagnostics *diag.List) *modelv1.Placement {
	node := p.processorNode(v, processor)
	switch {
	case node == nil:
		diagnostics.Errorf(diag.InvalidProcessor, processor.GetRange(), "node %q has no instance to be the processor", processor.GetNode())
		return &modelv1.Placement{}
	case node.GetSubstitute() != nil:
		diagnostics.Errorf(diag.InvalidProcessor, processor.GetRange(), "node %q is substituted, and so has no host to be the processor on", processor.GetNode()).
			Hintf("name the topology as the processor's template, and one of its nodes")
		return &modelv1.Placement{}
	}
	script := action{v.action.iface, v.action.name, &modelv1.Operation{Range: processor.GetRange()}}
	placement := p.placeByHost(&vertex{node: node, action: script}, diagnostics)
	placement.Processor = node.GetId()
	return placement
}

// processorNode returns the instance that serves an operation. Users take a node's instances in turn.
func (p *planner) processorNode(v *vertex, processor *modelv1.Processor) *modelv1.Node {
	user := v.node
	if v.relationship != nil {
		user = p.topology.Node(v.relationship.GetSource())
	}
	scope := topology.Scope(user)
	if processor.GetTemplate() != "" {
		scope = processor.GetTemplate() + "/"
	}
	instances := p.topology.Instances(scope + processor.GetNode())
	if len(instances) == 0 {
		return nil
	}
	return instances[int(user.GetIndex())%len(instances)]
}

// addProcessorWaits starts each node that is a processor before its users, and
// so removes it after them. It reports whether it added a wait.
func (p *planner) addProcessorWaits() bool {
	added := false
	for _, v := range p.deploy {
		for _, processor := range [...]*modelv1.Processor{v.action.processor(), v.undo.processor()} {
			if processor.GetNode() == "" || processor.GetTemplate() != "" {
				continue
			}
			node, held := p.processorNode(v, processor), v
			if v.relationship == nil {
				held = p.lifecycles[v.node.GetId()].leaves[initial]
			}
			if node != nil && (node != v.node || v.relationship != nil) {
				held.waitFor(p.lifecycles[node.GetId()].enters[started], processorReason(node.GetId(), processor))
				added = true
			}
		}
	}
	return added
}

func processorReason(subject string, processor *modelv1.Processor) *reason {
	return &reason{rule: modelv1.WaitRule_WAIT_RULE_PROCESSOR, subject: subject, at: processor.GetRange()}
}

// checkPools refuses a pool that no agent has served, since its steps would wait for ever.
func (p *planner) checkPools(graph []*vertex) {
	for _, v := range graph {
		processor := v.action.processor()
		pool := processor.GetPool()
		if pool == "" || pool == address.OrchestratorPool.Pool || slices.Contains(p.options.GetPools(), pool) {
			continue
		}
		known := slices.Compact(slices.Sorted(slices.Values(append([]string{address.OrchestratorPool.Pool}, p.options.GetPools()...))))
		p.diagnostics.Errorf(diag.UnknownPool, processor.GetRange(), "no agent has served the pool %q; the known pools are: %s", pool, strings.Join(known, ", ")).
			Hintf("enrol an agent with tutti agent token --pool, or, with no server, name the pool in TUTTI_POOLS")
	}
}

// checkProcessors refuses an artifact whose processor nothing would take it to.
func (p *planner) checkProcessors() {
	for v := range p.operations() {
		p.checkDependencies(v)
	}
	for _, node := range p.model.GetNodes() {
		for _, name := range slices.Sorted(maps.Keys(node.GetArtifacts())) {
			switch artifact := node.GetArtifacts()[name]; {
			case artifact.GetProcessor() == nil:
			case artifact.GetDeployPath() != "":
				p.diagnostics.Errorf(diag.Unsupported, cmp.Or(artifact.GetRange(), node.GetRange()), "artifact %q has a processor, and a deploy_path there is not supported", name)
			case !isImplementedWith(node, artifact):
				p.diagnostics.Errorf(diag.InvalidProcessor, cmp.Or(artifact.GetRange(), node.GetRange()), "artifact %q has a processor, but no operation of node %q uses it", name, node.GetTemplate()).
					Hintf("name it as the primary or a dependency of an implementation")
			}
		}
	}
	for _, r := range p.model.GetLate() {
		if path := p.topology.Node(r.GetSource()).GetSubtopology(); path != "" {
			p.diagnostics.Errorf(diag.Unsupported, r.GetRange(), "%q is a processor, and fulfilling its requirements during the run is not supported", path)
		}
	}
}

func (p *planner) checkDependencies(v *vertex) {
	for _, dependency := range v.action.operation.GetImplementation().GetDependencies() {
		if own := dependency.GetProcessor(); own != nil && !SameProcessor(own, v.action.processor()) {
			p.diagnostics.Errorf(diag.InvalidProcessor, own.GetRange(), "%q is a dependency of %s, which does not run on this processor", dependency.GetFile(), v.action).
				Relatedf(v.action.at(), "the implementation is here")
		}
	}
}

// SameProcessor reports whether two processors name the same pool, node and template.
func SameProcessor(a, b *modelv1.Processor) bool {
	return a.GetPool() == b.GetPool() && a.GetNode() == b.GetNode() && a.GetTemplate() == b.GetTemplate()
}

// isImplementedWith reports whether an artifact is part of any of a node's implementations.
func isImplementedWith(node *modelv1.Node, artifact *modelv1.Artifact) bool {
	same := func(other *modelv1.Artifact) bool { return other.GetFile() == artifact.GetFile() }
	for _, iface := range node.GetInterfaces() {
		for _, operation := range iface.GetOperations() {
			if i := operation.GetImplementation(); same(i.GetPrimary()) || slices.ContainsFunc(i.GetDependencies(), same) {
				return true
			}
		}
	}
	return false
}

// isShared reports whether an operation is shared between its host and its processor.
func (p *planner) isShared(v *vertex) bool {
	if v.action.processor() == nil {
		return false
	}
	runner, _ := Runner(p.model.GetTypes(), v.action.operation.GetImplementation().GetPrimary())
	return runner == PuppetRunner
}

// share makes three steps of an operation. The last keeps the operation's id,
// since only that one changes the host.
func share(v *vertex) {
	onHost := v.placement.GetAbout()
	facts, compile := new(*v), new(*v)
	facts.id, facts.share, facts.placement = v.id+":facts", modelv1.Share_SHARE_FACTS, onHost
	compile.id, compile.share, compile.waits = v.id+":compile", modelv1.Share_SHARE_COMPILE, []edge{{on: facts}}
	v.share, v.placement, v.waits = modelv1.Share_SHARE_APPLY, onHost, []edge{{on: compile}}
}
