package complete

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// crossing is what a link has where it leads into or out of a substitute.
type crossing struct {
	// mappedFrom is the outer link that gave it its target, and lent marks such a link.
	mappedFrom *entity
	lent       bool
	// ending is where capability mappings have led it, if they have.
	ending *ending
}

// port is a requirement of an inner node, or with no requirement a selectable node.
type port struct{ node, requirement string }

// portion is the outer links whose targets a port gets.
type portion struct {
	links []*entity
	// asked is the last mapping that gives it a stated number of them, and least their sum.
	asked *modelv1.RequirementMapping
	least int
	// undeclared is set if the substituted type lacks the mapped requirement.
	undeclared bool
}

// mapRequirements shares out the targets of the substituted node (2.0 section 15.5).
func (c *completer) mapRequirements() {
	left := map[string][]*entity{}
	for _, l := range c.outer.outgoing {
		name := l.requirement.GetName()
		if l.target != nil || l.binding.value == nil || l.postponed() {
			left[name] = append(left[name], l)
		}
	}
	var ports []port
	portions := map[port]*portion{}
	for _, mapping := range c.mappingOrder() {
		name := mapping.GetName()
		taken := left[name]
		if mapping.Count != nil {
			taken = taken[:min(uint64(len(taken)), mapping.GetCount())]
		}
		left[name] = left[name][len(taken):]
		if i := slices.IndexFunc(taken, (*entity).awaitsRun); i >= 0 && len(mapping.GetTargets()) > 0 {
			c.diagnostics.Errorf(diag.Unsupported, taken[i].requirement.GetRange(), "%s is fulfilled during the run, so it cannot be mapped", taken[i].binding.subject).
				Relatedf(mapping.GetRange(), "it is mapped here")
		}
		for _, target := range mapping.GetTargets() {
			at := port{target.GetNode(), target.GetRequirement()}
			if portions[at] == nil {
				ports, portions[at] = append(ports, at), &portion{}
			}
			p := portions[at]
			p.links, p.undeclared = append(p.links, taken...), requirementDefinition(c.outer.typ, name) == nil
			if mapping.Count != nil {
				p.asked, p.least = mapping, p.least+len(taken)
			}
		}
	}
	for _, at := range ports {
		if at.requirement != "" {
			c.handOver(at, portions[at])
		}
	}
	for _, at := range ports {
		// A selectable node whose target is open is itself left open, like any other.
		if links := portions[at].links; at.requirement == "" && len(links) > 0 && !slices.ContainsFunc(links, (*entity).awaitsInventory) {
			c.borrow(at.node, links)
		}
	}
}

// mappingOrder puts the mappings onto mandatory requirements first, wherever a
// requirement has more mappings than it must have targets (2.0 section 15.5.4).
func (c *completer) mappingOrder() []*modelv1.RequirementMapping {
	mappings := c.template.GetSubstitution().GetRequirements()
	shares := map[string]uint64{}
	for _, m := range mappings {
		shares[m.GetName()] += min(m.GetCount(), maxLinks)
	}
	var first, later []*modelv1.RequirementMapping
	for _, m := range mappings {
		enough := shares[m.GetName()] <= requirementDefinition(c.outer.typ, m.GetName()).GetCount().GetMin()
		if m.Count != nil && (enough || slices.ContainsFunc(m.GetTargets(), c.isMandatory)) {
			first = append(first, m)
		} else {
			later = append(later, m)
		}
	}
	return append(first, later...)
}

func (c *completer) isMandatory(target *modelv1.MappedRequirement) bool {
	return target.GetRequirement() == "" || slices.ContainsFunc(c.template.GetNodes(), func(node *modelv1.NodeTemplate) bool {
		return node.GetName() == target.GetNode() && slices.ContainsFunc(node.GetRequirements(), func(r *modelv1.Requirement) bool {
			return r.GetName() == target.GetRequirement() && r.GetTarget() == "" && !r.GetOptional()
		})
	})
}

// statedCount is how many relationships an assignment makes, where one that is computed counts as one.
func statedCount(r *modelv1.Requirement) int {
	if !value.IsInt(r.GetCount()) {
		return 1
	}
	return int(r.GetCount().GetInteger())
}

// handOver replaces a port's dangling assignments with one for each outer link. What
// is mandatory and gets no target still dangles; what is optional goes without.
func (c *completer) handOver(at port, p *portion) {
	node := c.edit(at.node)
	dangles := func(r *modelv1.Requirement) bool { return r.GetName() == at.requirement && r.GetTarget() == "" }
	links, last := c.fitting(node, at, p), -1
	for i, r := range node.GetRequirements() {
		if dangles(r) {
			last = i
		}
	}
	var requirements []*modelv1.Requirement
	for i, r := range node.GetRequirements() {
		if !dangles(r) {
			requirements = append(requirements, r)
			continue
		}
		taken := links
		if i < last {
			taken = links[:min(len(links), statedCount(r))]
		}
		links = links[len(taken):]
		for _, l := range taken {
			own := messages.Shallow(r)
			own.Count, own.Occurrences, own.Optional, own.Runtime = nil, nil, false, false
			put(&c.handed, own, l)
			requirements = append(requirements, own)
		}
		switch short := statedCount(r) - len(taken); {
		case short <= 0 || r.GetOptional() || p.undeclared:
		case len(taken) == 0:
			requirements = append(requirements, r)
		default:
			rest := messages.Shallow(r)
			rest.Count = value.Int(int64(short))
			requirements = append(requirements, rest)
		}
	}
	node.Requirements = requirements
}

// fitting returns as much of a portion as its port has room for. A mapping of all
// that there is may leave some out, as in the first example of 2.0 section 15.5.4.
func (c *completer) fitting(node *modelv1.NodeTemplate, at port, p *portion) []*entity {
	bounds := requirementDefinition(c.types.GetNode()[node.GetType()], at.requirement).GetCount()
	if bounds == nil || bounds.Max == nil {
		return p.links
	}
	room := int(min(bounds.GetMax(), math.MaxInt32))
	for _, r := range node.GetRequirements() {
		if r.GetName() == at.requirement && r.GetTarget() != "" {
			room = max(0, room-statedCount(r))
		}
	}
	if p.least > room {
		c.diagnostics.Errorf(diag.InvalidMapping, p.asked.GetRange(), "requirement %q of node %q is given %d targets, and has room for %d",
			at.requirement, c.scoped(at.node), p.least, room)
	}
	return p.links[:min(len(p.links), room)]
}

// borrow puts the targets of outer links in the place of a selectable node (2.0 section 15.5.3).
func (c *completer) borrow(name string, links []*entity) {
	selectable := c.edit(name)
	c.template.Nodes = slices.DeleteFunc(c.template.GetNodes(), func(t *modelv1.NodeTemplate) bool { return t == selectable })
	instances := []*entity{}
	for _, l := range links {
		e := l.target
		if e == nil || slices.Contains(instances, e) {
			continue
		}
		v, _ := c.judgeNode(e, selectable.GetNodeFilter(), c)
		if !schema.Derives(c.types.GetNode(), e.typ.GetName(), selectable.GetType()) {
			v.why = fmt.Sprintf("its type is %s, not %s", e.typ.GetName(), selectable.GetType())
		}
		if v.why != "" {
			c.diagnostics.Errorf(diag.UnsuitableTarget, l.requirement.GetRange(), "%s cannot stand for node %q: %s", e, c.scoped(name), v.why).
				Relatedf(selectable.GetRange(), "%s is mapped to this node", l.binding.subject).Sensitive(v.sensitive)
		}
		if _, already := c.borrowed[e]; !already {
			put(&c.borrowed, e, name)
			c.visible = append(c.visible, e)
		}
		instances, l.lent = append(instances, e), true
	}
	c.templates[name] = instances
}

// takeOver is an attempt to bind a mapped requirement to the target of an outer link.
func (c *completer) takeOver(l, outer *entity) {
	target, r := outer.target, l.requirement
	if len(r.GetAllocation()) > 0 {
		c.diagnostics.Errorf(diag.Unsupported, r.GetRange(), "%s is mapped, so it cannot have an allocation", l.binding.subject).
			Hintf("put the allocation on %s", outer.binding.subject)
		c.finish(l.binding, nil)
		return
	}
	if outer.awaitsInventory() {
		c.seek(l)
		return
	}
	if target == nil {
		c.finish(l.binding, nil)
		return
	}
	shape := l.shape()
	capability, v, ok := outer.capability, verdict{why: shape.Objection(c.types, target.typ.GetName())}, true
	if suitable := shape.Capabilities(c.types, target.typ.GetName()); v.why == "" && !slices.Contains(suitable, capability) {
		capability = suitable[0]
	}
	if v.why == "" && r.GetNodeFilter() != nil {
		v, ok = c.judge(place{Entity: target, Capability: capability}, r.GetNodeFilter(), func(clause *modelv1.Value) *modelv1.Value {
			return c.evaluate(&scope{completer: c, self: l, filtering: true}, clause)
		})
	}
	switch {
	case c.waiting():
	case !ok:
		c.finish(l.binding, nil)
	case v.why != "":
		c.diagnostics.Errorf(diag.UnsuitableTarget, outer.requirement.GetRange(), "%s cannot fulfil %s: %s", target, l.binding.subject, v.why).
			Relatedf(cmp.Or(v.at, r.GetRange()), "%s is mapped to it", outer.binding.subject).Sensitive(v.sensitive)
		c.finish(l.binding, nil)
	default:
		l.target, l.capability, l.mappedFrom, outer.lent = target, capability, outer, true
		l.reason = &modelv1.Reason{Summary: "it is the target of " + outer.binding.subject.String() + ", which is mapped to this one"}
		c.finish(l.binding, value.Null())
	}
}
