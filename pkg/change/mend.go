package change

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Mend returns a standing in which all that a model also has takes its stop, delete
// and remove_* from that model, which is of the given edition and revision.
func Mend(standing *modelv1.Standing, model *modelv1.Model, edition *modelv1.Edition, revision uint32) (*modelv1.Standing, []*modelv1.Cause) {
	m := &mender{standing: proto.CloneOf(standing), revision: revision}
	proto.Merge(m.standing, &modelv1.Standing{Editions: map[uint32]*modelv1.Edition{revision: edition}})
	if m.standing.Revisions == nil {
		m.standing.Revisions = map[string]uint32{}
	}
	m.stands = topology.New(m.standing.GetModel())
	next := topology.New(model)
	for _, node := range m.standing.GetModel().GetNodes() {
		if successor := next.Node(node.GetId()); successor != nil {
			node.Interfaces = m.mend(node.GetId(), node.GetInterfaces(), successor.GetInterfaces())
		}
	}
	for _, r := range m.standing.GetModel().GetRelationships() {
		if successor := next.Relationship(r.GetId()); successor != nil {
			r.Interfaces = m.mend(r.GetId(), r.GetInterfaces(), successor.GetInterfaces())
		}
	}
	return m.standing, append(m.causes, &modelv1.Cause{
		Subject: fmt.Sprintf("the stop, delete and remove_* of what exists (%d in all)", m.mended), Effect: "they come from this revision",
	})
}

type mender struct {
	standing *modelv1.Standing
	stands   *topology.Graph
	revision uint32
	mended   int
	causes   []*modelv1.Cause
}

// mend returns the interfaces of one part, which it may change in place.
func (m *mender) mend(owner string, own, next map[string]*modelv1.Interface) map[string]*modelv1.Interface {
	if own == nil {
		own = map[string]*modelv1.Interface{}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(own)), maps.Keys(next))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		for _, undo := range [...]string{"stop", "delete", "remove_source", "remove_target"} {
			id, operation := owner+":"+name+"."+undo, next[name].GetOperations()[undo]
			switch absent := m.readsAbsent(operation); {
			case operation == nil:
				delete(own[name].GetOperations(), undo)
				delete(m.standing.GetRevisions(), id)
			case absent != "":
				m.causes = append(m.causes, &modelv1.Cause{
					Subject: id, Effect: "it stays as it was, as the new one reads " + absent + ", which does not exist yet", Range: operation.GetImplementation().GetRange(),
				})
			default:
				own[name] = withOperation(own[name], next[name], undo)
				m.standing.Revisions[id] = m.revision
				m.mended++
			}
		}
	}
	return own
}

func withOperation(own, next *modelv1.Interface, name string) *modelv1.Interface {
	if own == nil {
		own = &modelv1.Interface{Type: next.GetType(), Range: next.GetRange()}
	}
	if own.Operations == nil {
		own.Operations = map[string]*modelv1.Operation{}
	}
	own.Operations[name] = next.GetOperations()[name]
	return own
}

// readsAbsent returns the id of something that an operation reads and that does not stand, or "".
func (m *mender) readsAbsent(operation *modelv1.Operation) string {
	for _, name := range slices.Sorted(maps.Keys(operation.GetInputs())) {
		for reference := range value.References(operation.GetInputs()[name].GetValue()) {
			if id := reference.GetOwner(); m.stands.Node(id) == nil && m.stands.Relationship(id) == nil && !m.stands.IsCall(id) {
				return id
			}
		}
	}
	return ""
}

// Renumber has a mended standing count as another revision's, while each part stays that of its own.
func Renumber(standing *modelv1.Standing, revision uint32) {
	pin := func(id string) { standing.Revisions[id] = cmp.Or(standing.GetRevisions()[id], standing.GetRevision()) }
	for _, node := range standing.GetModel().GetNodes() {
		pin(node.GetId())
	}
	for _, r := range standing.GetModel().GetRelationships() {
		pin(r.GetId())
	}
	standing.Revision = revision
}
