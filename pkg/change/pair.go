package change

import (
	"cmp"
	"fmt"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// isTransient reports whether a node belongs to a processor, and so comes and goes with each run that needs it.
func isTransient(node *modelv1.Node) bool { return node.GetSubtopology() != "" }

func (c *comparison) add(s *subject) {
	c.subjects, c.byID[s.id()] = append(c.subjects, s), s
}

// pairNodes pairs nodes by their ids.
func (c *comparison) pairNodes() {
	for _, node := range c.after.Model().GetNodes() {
		if !isTransient(node) {
			c.add(&subject{node: node, oldNode: c.before.Node(node.GetId())})
		}
	}
	for _, node := range c.before.Model().GetNodes() {
		if c.byID[node.GetId()] != nil || isTransient(node) || !c.record.exists(node) {
			continue
		}
		s := &subject{oldNode: node, kind: removed}
		if count := len(c.after.Instances(node.GetTemplate())); count > 0 {
			s.because(fmt.Sprintf("the count of %s is now %d", node.GetTemplate(), count))
		} else {
			s.because("the model no longer has it")
		}
		c.gone = append(c.gone, s)
	}
}

// bond is what makes a relationship the same one, whatever its id.
type bond struct{ source, requirement, target, capability, kind string }

func bondOf(r *modelv1.Relationship) bond {
	return bond{r.GetSource(), r.GetRequirement(), r.GetTarget(), r.GetCapability(), r.GetType()}
}

// pairRelationships pairs those that have the same bond, under one id if it can. Of
// the rest, one takes the place of another that has its id.
func (c *comparison) pairRelationships() {
	var unpaired []*subject
	for _, r := range c.after.Model().GetRelationships() {
		if isTransient(c.after.Node(r.GetSource())) {
			continue
		}
		s := &subject{link: r}
		if old := c.before.Relationship(r.GetId()); old != nil && bondOf(old) == bondOf(r) {
			s.oldLink = old
		} else {
			unpaired = append(unpaired, s)
		}
		c.add(s)
	}
	var spare []*modelv1.Relationship
	byBond := map[bond][]*modelv1.Relationship{}
	for _, old := range c.before.Model().GetRelationships() {
		if s := c.byID[old.GetId()]; (s == nil || s.oldLink == nil) && !isTransient(c.before.Node(old.GetSource())) {
			spare, byBond[bondOf(old)] = append(spare, old), append(byBond[bondOf(old)], old)
		}
	}
	for _, s := range unpaired {
		if same := byBond[bondOf(s.link)]; len(same) > 0 {
			s.oldLink, byBond[bondOf(s.link)], c.renamed[same[0].GetId()] = same[0], same[1:], s.id()
		}
	}
	for _, old := range spare {
		if _, kept := c.renamed[old.GetId()]; !kept {
			c.retire(old)
		}
	}
}

// retire deals with a relationship whose bond the new model lacks.
func (c *comparison) retire(old *modelv1.Relationship) {
	// What read its attributes now reads those of another, even under the same id.
	c.renamed[old.GetId()] = old.GetId() + " (gone)"
	if s := c.byID[old.GetId()]; s != nil && s.oldLink == nil {
		s.oldLink = old
	} else if c.linkExists(old) {
		s := &subject{oldLink: old, kind: removed}
		s.because("the model no longer has it")
		c.gone = append(c.gone, s)
	}
}

func (c *comparison) oldDutiesOf(old *modelv1.Relationship) []plan.Duty {
	return c.before.duties.OfRelationship(old, c.record.EditionOf(old.GetSource()))
}

// linkExists reports whether there is anything of a standing relationship.
func (c *comparison) linkExists(old *modelv1.Relationship) bool {
	if old == nil {
		return false
	}
	duties := c.oldDutiesOf(old)
	if slices.ContainsFunc(duties, func(d plan.Duty) bool { return builds(d.Role) }) {
		return slices.ContainsFunc(duties, func(d plan.Duty) bool { return c.record.HasBegun(old.GetId(), d) })
	}
	return c.record.exists(c.before.Node(old.GetSource())) && c.record.exists(c.before.Node(old.GetTarget()))
}

// pairCalls pairs the calls of one function with the same arguments, since their numbers may shift.
func (c *comparison) pairCalls() {
	calls, matches := map[string]*modelv1.FunctionCall{}, plan.MatchCalls(c.before.Model(), c.after.Model())
	for _, call := range c.after.Model().GetCalls() {
		calls[matches[call.GetId()]] = call
	}
	for _, old := range c.before.Model().GetCalls() {
		call := calls[old.GetId()]
		if id := cmp.Or(call.GetId(), old.GetId()+" (gone)"); id != old.GetId() {
			c.renamed[old.GetId()] = id
		}
		if call != nil && c.isOutdatedCall(old, call) {
			c.outdatedCalls = append(c.outdatedCalls, old.GetId())
			c.flow.news = append(c.flow.news, news{attribute: topology.AttributeOf(topology.CallResult(call.GetId()))})
		}
	}
}

// isOutdatedCall reports whether a function's implementation differs, or an earlier run failed to call it again.
func (c *comparison) isOutdatedCall(old, call *modelv1.FunctionCall) bool {
	return c.record.HasFailed(old.GetId(), plan.Duty{Interface: topology.CallInterface, Name: topology.CallOperation}) ||
		len(c.implementationChanges(old.GetOperation(), call.GetOperation(), c.record.EditionOf(old.GetId()))) > 0
}

// rename returns a standing value with the ids that the new model uses.
func (c *comparison) rename(v *modelv1.Value) *modelv1.Value {
	if len(c.renamed) == 0 || value.Known(v) {
		return v
	}
	v = value.Rewrite(v, c.rename)
	r := v.GetReference()
	if id, ok := c.renamed[r.GetOwner()]; ok {
		return value.InPlaceOf(value.Ref(&modelv1.Reference{
			Owner: id, Capability: r.GetCapability(), Operation: r.GetOperation(), Name: r.GetName(), Path: r.GetPath(),
		}), v)
	}
	return v
}
