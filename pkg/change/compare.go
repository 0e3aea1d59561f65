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

// compare finds what differs in a subject itself, leaving what follows to [comparison.propagate].
func (c *comparison) compare(s *subject) {
	if s.isNode() {
		c.compareNode(s)
	} else {
		c.compareRelationship(s)
	}
}

func (c *comparison) compareNode(s *subject) {
	var backing *modelv1.Backing
	s.duties, backing = c.after.duties.OfNode(s.node, c.edition)
	if !c.record.exists(s.oldNode) {
		c.build(s, added)
		return
	}
	edition := c.record.EditionOf(s.id())
	oldDuties, oldBacking := c.before.duties.OfNode(s.oldNode, edition)
	c.compareValues(s, "", s.oldNode, s.node)
	for _, name := range namesOf(s.oldNode.GetCapabilities(), s.node.GetCapabilities()) {
		c.compareValues(s, name, s.oldNode.GetCapabilities()[name], s.node.GetCapabilities()[name])
	}
	c.replaceIfDiffers(s, "its type", s.oldNode.GetType(), s.node.GetType())
	c.replaceIfDiffers(s, "its host", c.before.Host(s.id()).GetId(), c.after.Host(s.id()).GetId())
	// An offer's name gains an index when its template gets a second instance.
	if serial := s.node.GetOrigin().GetSerial(); serial == 0 || serial != s.oldNode.GetOrigin().GetSerial() {
		c.replaceIfDiffers(s, "where it comes from", provenance(s.oldNode), provenance(s.node))
	}
	if s.stays() {
		c.compareOrigins(s)
	}
	if s.stays() {
		c.replaceIfDiffers(s, "its machine", machine(oldBacking), machine(backing))
	}
	switch state := c.record.state(s.oldNode); {
	case !s.stays():
		return
	case s.oldNode.GetOrigin().GetSerial() != s.node.GetOrigin().GetSerial():
		c.replace(s, &modelv1.Cause{Subject: "the inventory has another resource of its name", Range: s.at()})
		return
	case state == deleting:
		c.replace(s, &modelv1.Cause{Subject: "an earlier run began to delete it", Range: s.at()})
		return
	case state != started:
		c.build(s, finished)
		s.because("an earlier run left it " + plan.StateName(state))
		if state == stopping {
			c.rerun(s, roleStart)
		}
	}
	c.compareDuties(s, oldDuties)
	c.compareArtifacts(s, edition)
	c.compareForwardings(s)
	c.compareIdleOperations(s, s.oldNode.GetInterfaces(), s.node.GetInterfaces(), oldDuties)
}

// compareForwardings tells those who read a machine's public_address that it has no forwarding left to give it one.
func (c *comparison) compareForwardings(s *subject) {
	if plan.LosesForwardings(c.before.Graph, c.after.Graph, s.id()) {
		s.explain(&modelv1.Cause{Subject: "its last forwarding is gone", Effect: "its public_address is its private one", Range: s.at()})
		c.flow.news = append(c.flow.news, news{attribute: topology.Attribute{Owner: s.id(), Name: "public_address"}})
	}
}

// compareOrigins notes that another deployment has rebuilt or moved a node. What it bore has not come along.
func (c *comparison) compareOrigins(s *subject) {
	was, is := s.oldNode.GetOrigin(), s.node.GetOrigin()
	if was.GetSerial() == is.GetSerial() && was.GetLife() != is.GetLife() {
		c.replace(s, &modelv1.Cause{Subject: fmt.Sprintf("the deployment %q has rebuilt it", is.GetDeployment()), Range: s.at()})
		s.healing = true // Its relationships are removed from a life that never had them.
		return
	}
	before, after := was.GetHost(), is.GetHost()
	if before == after {
		return
	}
	for range c.before.borneBy(s.id()) {
		c.replaceIfDiffers(s, "its machine", before, after)
		return
	}
	s.explain(&modelv1.Cause{Subject: "its machine", Before: before, After: after, Effect: "the inventory has changed", Range: s.at()})
}

// provenance says who brings a node into being.
func provenance(node *modelv1.Node) string {
	switch {
	case node.GetOrigin() != nil:
		return "the inventory's " + node.GetOrigin().GetResource()
	case node.GetSubstitute() != nil:
		return "a substitute"
	case topology.IsObserved(node):
		return "another node"
	default:
		return "its own operations"
	}
}

func machine(backing *modelv1.Backing) string {
	if backing.GetProvider() == backing.GetHost() {
		return backing.GetHost()
	}
	return cmp.Or(backing.GetAccount(), backing.GetProvider()) + " " + backing.GetHost()
}

func (c *comparison) replaceIfDiffers(s *subject, subject, before, after string) {
	if before != after {
		c.replace(s, &modelv1.Cause{Subject: subject, Before: cmp.Or(before, "none"), After: cmp.Or(after, "none"), Range: s.at()})
	}
}

func (c *comparison) compareRelationship(s *subject) {
	s.duties = c.after.duties.OfRelationship(s.link, c.edition)
	if !c.linkExists(s.oldLink) {
		c.build(s, added)
		return
	}
	c.replaceIfDiffers(s, "its type", s.oldLink.GetType(), s.link.GetType())
	c.replaceIfDiffers(s, "its target", s.oldLink.GetTarget(), s.link.GetTarget())
	if s.stays() {
		c.replaceIfDiffers(s, "its target's capability", s.oldLink.GetCapability(), s.link.GetCapability())
	}
	c.compareValues(s, "", s.oldLink, s.link)
	if !s.stays() {
		return
	}
	oldDuties := c.oldDutiesOf(s.oldLink)
	for _, duty := range oldDuties {
		if builds(duty.Role) && s.has(duty.Role) && !c.hasRun(s, duty) {
			c.build(s, finished)
			s.because(duty.String() + " has yet to succeed")
		}
	}
	c.compareDuties(s, oldDuties)
	c.compareIdleOperations(s, s.oldLink.GetInterfaces(), s.link.GetInterfaces(), oldDuties)
	if !slices.EqualFunc(s.oldLink.GetStateWaits().GetWaits(), s.link.GetStateWaits().GetWaits(), sameWait) {
		s.explain(&modelv1.Cause{Subject: "its state_wait", Effect: "it orders later runs", Range: s.at()})
	}
}

func sameWait(a, b *modelv1.StateWait) bool {
	return a.GetNode() == b.GetNode() && a.GetReaches() == b.GetReaches() && a.GetWaitOther() == b.GetWaitOther()
}

// holder is a node, a capability or a relationship.
type holder interface {
	GetProperties() map[string]*modelv1.Value
	GetAttributes() map[string]*modelv1.Value
}

// compareValues notes the changed properties and attributes of a subject or of one of its capabilities.
func (c *comparison) compareValues(s *subject, capability string, before, after holder) {
	note := func(kind string, v namedShift) {
		c.shiftAttribute(s, topology.Attribute{Owner: s.id(), Capability: capability, Name: v.name})
		// These say how many instances there are, which is no change to any one of them.
		if capability == "scalable" {
			return
		}
		if v.name = fmt.Sprintf("%s %q", kind, v.name); capability != "" {
			v.name += " of capability " + capability
		}
		s.found().values = append(s.found().values, v)
	}
	for _, v := range c.differing(before.GetProperties(), after.GetProperties()) {
		s.found().sources[v.key()]++
		c.properties[v.key()]++
		if capability == "" {
			v.query = "get_property" + value.String(value.List(value.Text("SELF"), value.Text(v.name)))
		}
		note("property", v)
	}
	for _, v := range c.differing(before.GetAttributes(), after.GetAttributes()) {
		if v.name != "tosca_id" || s.isNode() {
			note("attribute", v)
		}
	}
}

// same reports whether a standing value means what a new one does.
func (c *comparison) same(before, after *modelv1.Value) bool {
	before = c.rename(before)
	// Most stubs are plain references, which need no key to be compared.
	if a, b := before.GetReference(), after.GetReference(); a != nil && b != nil {
		return topology.AttributeOf(a) == topology.AttributeOf(b) && slices.EqualFunc(a.GetPath(), b.GetPath(), value.Equal)
	}
	return value.Equal(before, after)
}

// differing returns the values that are not the same, by name.
func (c *comparison) differing(before, after map[string]*modelv1.Value) (shifts []namedShift) {
	lost := len(before)
	for name, v := range after {
		was, existed := before[name]
		if existed {
			lost--
		}
		if !c.same(was, v) {
			shifts = append(shifts, namedShift{name: name, shift: shift{was, v}})
		}
	}
	if lost > 0 {
		for name, v := range before {
			if _, kept := after[name]; !kept && !value.IsNull(v) {
				shifts = append(shifts, namedShift{name: name, shift: shift{v, nil}})
			}
		}
	}
	slices.SortFunc(shifts, func(a, b namedShift) int { return cmp.Compare(a.name, b.name) })
	return shifts
}

// namesOf returns the keys of both maps, in order.
func namesOf[V any](a, b map[string]V) []string {
	if len(a)+len(b) == 0 {
		return nil
	}
	names := make([]string, 0, max(len(a), len(b)))
	for name := range b {
		names = append(names, name)
	}
	for name := range a {
		if _, listed := b[name]; !listed {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
