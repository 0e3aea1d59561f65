package engine

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// doneBy returns the operation that another undoes, or "".
func doneBy(operation string) string {
	switch operation {
	case "delete":
		return "create"
	case "stop":
		return "start"
	case "remove_target":
		return "add_target"
	case "remove_source":
		return "add_source"
	case plan.RemoveAgent:
		return plan.InstallAgent
	default:
		return ""
	}
}

// undoings calls visit for each operation that undoes another.
func undoings(interfaces map[string]*modelv1.Interface, visit func(iface, name string, operation *modelv1.Operation)) {
	for iface, declared := range interfaces {
		for name, operation := range declared.GetOperations() {
			if doneBy(name) != "" {
				visit(iface, name, operation)
			}
		}
	}
}

// pinner ties each undoing to the revision that ran what it undoes.
type pinner struct {
	*survey
	former    *topology.Graph
	revisions map[string]uint32
	// alike has the revisions whose files for hosts are those of the current one.
	alike map[uint32]bool
	// redone has the owners and names of the operations that this run has begun.
	redone map[[2]string]bool
	// stillBegun is [survey.begun], worked out when first needed.
	stillBegun func() map[string]bool
	// patched has the parts whose interfaces are not as the survey's model has them.
	patched *modelv1.Model
}

// withUndoing returns a Standing's model and revisions.
func (s *survey) withUndoing(editions map[uint32]*modelv1.Edition) (*modelv1.Model, map[string]uint32) {
	if s.documents.Standing == nil {
		return s.model, nil
	}
	p := &pinner{
		survey: s, former: s.graph, revisions: map[string]uint32{}, stillBegun: sync.OnceValue(s.begun),
		alike: map[uint32]bool{}, redone: map[[2]string]bool{}, patched: &modelv1.Model{},
	}
	for revision, edition := range editions {
		p.alike[revision] = sameFiles(edition, editions[s.revision.GetNumber()])
	}
	for index := range s.schedule.attempts {
		if step := s.plan.GetSteps()[index]; s.began(index) {
			p.redone[[2]string{ownerOf(step), step.GetOperation()}] = true
		}
	}
	latest, known := s.graph, len(s.oldCalls)
	if s.change != nil {
		p.former = s.change.former
	} else {
		latest = topology.New(s.documents.Model)
	}
	for _, node := range s.model.GetNodes() {
		if interfaces, differ := p.pin(node.GetId(), latest); differ {
			node = messages.Shallow(node)
			node.Interfaces, p.patched.Nodes = interfaces, append(p.patched.Nodes, node)
		}
	}
	for _, r := range s.model.GetRelationships() {
		if interfaces, differ := p.pin(r.GetId(), latest); differ {
			r = messages.Shallow(r)
			r.Interfaces, p.patched.Relationships = interfaces, append(p.patched.Relationships, r)
		}
	}
	if len(p.patched.GetNodes())+len(p.patched.GetRelationships()) == 0 {
		return s.model, p.revisions
	}
	p.patched.Calls = s.oldCalls[known:]
	model := overlay(s.model, p.patched, nil)
	keepNames(model, s.formerNames())
	return model, p.revisions
}

// pin notes the revisions of one part. It returns the part's interfaces, and whether they have to be replaced.
func (p *pinner) pin(id string, latest *topology.Graph) (interfaces map[string]*modelv1.Interface, differ bool) {
	stood, current := p.documents.Standing, p.revision.GetNumber()
	was, old := p.stoodAs(id)
	if was == "" {
		return nil, false
	}
	from := cmp.Or(stood.GetRevisions()[was], stood.GetRevision())
	if old {
		p.revisions[id] = from
	}
	interfaces = latest.Interfaces(id)
	undoings(p.former.Interfaces(was), func(iface, name string, operation *modelv1.Operation) {
		revision := cmp.Or(stood.GetRevisions()[plan.OperationID(was, iface, name)], from)
		today := interfaces[iface].GetOperations()[name]
		switch same := sameScript(operation, today) && !p.hasMoved(operation); {
		case old && revision == from, !old && revision == current, !old && same && p.alike[revision]:
		case !old && p.redone[[2]string{id, doneBy(name)}], !old && today == nil && p.hasNothingToUndo(id, was, iface, name):
			differ = differ || p.change == nil && !same
		case old || same:
			p.revisions[plan.OperationID(id, iface, name)] = revision
		default:
			p.revisions[plan.OperationID(id, iface, name)] = revision
			interfaces, differ = withOperation(interfaces, p.former.Interfaces(was), iface, name, p.pinned(operation, today)), true
		}
	})
	return interfaces, differ
}

// hasMoved reports whether a script that stood is from a repository whose URL has changed.
func (p *pinner) hasMoved(operation *modelv1.Operation) bool {
	moved := func(a *modelv1.Artifact) bool { return p.repositoryName(a.GetRepository()) != a.GetRepository() }
	return moved(operation.GetImplementation().GetPrimary()) || slices.ContainsFunc(operation.GetImplementation().GetDependencies(), moved)
}

// hasNothingToUndo reports whether what an operation would undo never began, or is undone already.
func (p *pinner) hasNothingToUndo(id, was, iface, name string) bool {
	_, begun := p.stillBegun()[plan.OperationID(id, iface, doneBy(name))]
	return !begun && p.former.Interfaces(was)[iface].GetOperations()[doneBy(name)] != nil
}

// stoodAs returns the id under which a part stood, or "" if this run has built it.
// old is whether it is from an earlier revision than the current one.
func (p *pinner) stoodAs(id string) (was string, old bool) {
	switch {
	case p.change == nil:
		stood := p.documents.Standing
		return id, cmp.Or(stood.GetRevisions()[id], stood.GetRevision()) != p.revision.GetNumber()
	case p.old[id] != "":
		return p.old[id], true
	}
	was, _ = p.origin(id)
	return was, false
}

// pinned returns an undoing of an earlier revision, with today's values for the inputs that it still has.
func (p *pinner) pinned(operation, today *modelv1.Operation) *modelv1.Operation {
	if p.change == nil {
		return operation
	}
	operation = proto.CloneOf(operation)
	kept := map[string]*modelv1.Definition{}
	for name, input := range operation.GetInputs() {
		if kept[name] = today.GetInputs()[name]; kept[name] != nil {
			delete(operation.GetInputs(), name)
			continue
		}
		delete(kept, name)
		// What is about to go can be read now, and never again.
		if p.readsRemoved(input.GetValue()) {
			input.Value = value.OrNull(p.asItStood().read().resolve(input.GetValue(), input, "").value)
		}
	}
	operation = messages.Edited(operation, p.carry)
	maps.Copy(kept, operation.GetInputs())
	operation.Inputs = kept
	return operation
}

func (p *pinner) readsRemoved(v *modelv1.Value) bool {
	return value.Contains(v, func(part *modelv1.Value) bool {
		return p.change.leaving[part.GetReference().GetOwner()].GetKind() == removed
	})
}

func withOperation(interfaces, former map[string]*modelv1.Interface, iface, name string, operation *modelv1.Operation) map[string]*modelv1.Interface {
	patched := &modelv1.Interface{Type: former[iface].GetType(), Range: former[iface].GetRange()}
	if interfaces[iface] != nil {
		patched = messages.Shallow(interfaces[iface])
	}
	patched.Operations = union(patched.GetOperations(), map[string]*modelv1.Operation{name: operation})
	return union(interfaces, map[string]*modelv1.Interface{iface: patched})
}

// sameScript reports whether two operations differ at most in their inputs' values, and in where they are written.
func sameScript(a, b *modelv1.Operation) bool {
	if a == b || b == nil {
		return a == b
	}
	x, y := a.GetImplementation(), b.GetImplementation()
	return sameArtifact(x.GetPrimary(), y.GetPrimary()) && slices.EqualFunc(x.GetDependencies(), y.GetDependencies(), sameArtifact) &&
		x.GetOperationHost() == y.GetOperationHost() && x.GetRetries() == y.GetRetries() &&
		x.GetTimeout().AsDuration() == y.GetTimeout().AsDuration() && plan.SameProcessor(x.GetProcessor(), y.GetProcessor()) &&
		sameKeys(a.GetInputs(), b.GetInputs()) && sameKeys(a.GetOutputs(), b.GetOutputs())
}

func sameArtifact(a, b *modelv1.Artifact) bool {
	return a.GetFile() == b.GetFile() && a.GetType() == b.GetType() && a.GetRepository() == b.GetRepository() &&
		a.GetDeployPath() == b.GetDeployPath() && a.GetChecksum() == b.GetChecksum() && plan.SameProcessor(a.GetProcessor(), b.GetProcessor())
}

func sameKeys(a, b map[string]*modelv1.Definition) bool {
	return maps.EqualFunc(a, b, func(_, _ *modelv1.Definition) bool { return true })
}

// sameFiles reports whether hosts get the same files of two editions. A script may use any of them.
func sameFiles(a, b *modelv1.Edition) bool {
	forHosts := func(edition *modelv1.Edition) []*modelv1.File {
		return slices.DeleteFunc(slices.Clone(edition.GetPackage().GetFiles()), (*modelv1.File).GetDefinition)
	}
	return slices.EqualFunc(forHosts(a), forHosts(b), func(x, y *modelv1.File) bool {
		return x.GetPath() == y.GetPath() && x.GetDigest() == y.GetDigest() && x.GetExecutable() == y.GetExecutable()
	})
}
