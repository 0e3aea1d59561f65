package complete

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

type ending struct {
	place
	through []string
}

// end returns where a bound link ends once capability mappings are followed, and
// the nodes that it passes through. The instances of a mapped node take turns.
func (l *link) end() (at place, through []string) {
	if l.mappedFrom != nil && l.mappedFrom.capability == l.capability {
		return l.mappedFrom.end()
	}
	if l.ending != nil {
		return l.ending.place, l.ending.through
	}
	at = place{Entity: l.target, Capability: l.capability}
	for in := at.Entity.inner; in != nil; in = at.Entity.inner {
		mapping := in.template.GetSubstitution().GetCapabilities()[at.Capability]
		instances := in.templates[mapping.GetNode()]
		if len(instances) == 0 {
			break
		}
		turn := in.turns[at.Capability]
		put(&in.turns, at.Capability, turn+1)
		through = append(through, at.Entity.id)
		at = place{Entity: cmp.Or(l.innerTarget(instances), instances[turn%len(instances)]), Capability: mapping.GetCapability()}
	}
	if through != nil {
		l.ending = &ending{at, through}
	}
	return at, through
}

// innerHost returns the node that does the hosting for a substituted one, or nil.
func (e *entity) innerHost() *entity {
	if e.inner == nil {
		return nil
	}
	mappings := e.inner.template.GetSubstitution().GetCapabilities()
	for _, name := range slices.Sorted(maps.Keys(mappings)) {
		instances := e.inner.templates[mappings[name].GetNode()]
		if len(instances) > 0 && schema.Derives(e.home.types.GetCapability(), e.typ.GetCapabilities()[name].GetType(), normative.Container) {
			return instances[0]
		}
	}
	return nil
}

// stitch joins the topologies of a model, whose relationships are those of links.
func (c *completer) stitch(links []*entity, relationships []*modelv1.Relationship) {
	if !c.substituted {
		return
	}
	heirs := map[*entity][]int{}
	for i, l := range links {
		if l.mappedFrom != nil {
			heirs[l.mappedFrom] = append(heirs[l.mappedFrom], i)
		}
	}
	ends, crossed := map[place]int{}, map[place]bool{}
	for i, l := range links {
		r := relationships[i]
		at, through := l.end()
		r.Target, r.Capability, r.Through = at.Entity.id, at.Capability, through
		for _, heir := range heirs[l] {
			relationships[heir].MappedFrom = l.id
			c.bequeath(l, links[heir], r, relationships[heir])
		}
		if len(heirs[l]) > 0 {
			r.Interfaces = nil
		}
		if !l.lent {
			ends[at]++
			crossed[at] = crossed[at] || at.Entity.home != l.home
			c.checkRoom(l, at, ends[at], crossed[at])
		}
	}
}

// checkRoom holds a capability to its upper bound, where no one resolution saw all that ends there.
func (c *completer) checkRoom(l *entity, at place, count int, crossed bool) {
	e := at.Entity
	bounds := cmp.Or(e.template.GetCapabilities()[at.Capability].GetOccurrences(), e.typ.GetCapabilities()[at.Capability].GetOccurrences())
	if crossed && bounds != nil && bounds.Max != nil && uint64(count) > bounds.GetMax() {
		c.diagnostics.Errorf(diag.UnsuitableTarget, l.requirement.GetRange(), "%s cannot fulfil %s: its capability %q is full: it takes at most %d",
			e, l.binding.subject, at.Capability, bounds.GetMax()).Relatedf(e.template.GetRange(), "%s is defined here", e)
	}
}

// bequeath moves the operations of a mapped relationship to one that took its
// target, so that they run from the inner node. The heir's own come first.
func (c *completer) bequeath(outer, inner *entity, from, to *modelv1.Relationship) {
	for _, read := range outer.outputsRead {
		c.diagnostics.Errorf(diag.Unsupported, read.at, "get_operation_output cannot read %s, since it is mapped", outer).Hintf("map the output to an attribute")
	}
	for name, iface := range from.GetInterfaces() {
		own := cmp.Or(to.GetInterfaces()[name], withOperations(iface, nil, iface.GetNotifications()))
		operations := maps.Clone(own.GetOperations())
		for operation, inherited := range iface.GetOperations() {
			written := func(l *entity) *modelv1.Operation { return l.assigned.GetInterfaces()[name].GetOperations()[operation] }
			if operations[operation] == nil {
				put(&operations, operation, inherited)
			} else if !proto.Equal(written(outer), written(inner)) {
				c.diagnostics.Warnf(diag.InvalidMapping, inherited.GetImplementation().GetRange(), "%s.%s of %s does not run: %s has its own", name, operation, outer, inner).
					Relatedf(operations[operation].GetImplementation().GetRange(), "this runs instead")
			}
		}
		put(&to.Interfaces, name, withOperations(own, operations, own.GetNotifications()))
	}
}
