package complete

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// share is what sets a link apart from the others of its assignment.
type share struct {
	// named is the only node that it may end at, if that is settled.
	named *entity
	// optional is set if the source can do without it.
	optional bool
	// first is the first link of an assignment that has several. They end at different nodes.
	first *entity
	// ends, on that first link, has the ids of the targets that they have so far.
	ends []string
}

// spread is the links that one assignment makes on one node.
type spread struct {
	count, mandatory int
	// targets, if it is not nil, has the target of each link.
	targets []*entity
}

func (s spread) share(i int) share {
	one := share{optional: i >= s.mandatory}
	if s.targets != nil {
		one.named = s.targets[i]
	}
	return one
}

// fansOut reports whether an assignment means every instance of the template that it names.
func fansOut(source *entity, r *modelv1.Requirement) bool {
	return source.template.GetFansOut() && r.GetTarget() != "" && r.GetTargetIndex() == nil && (r.GetCount() == nil || r.GetOccurrences() != nil)
}

// spread works out the links of an assignment (2.0 section 14.3). It is false after an error.
func (c *completer) spread(source *entity, r *modelv1.Requirement) (s spread, ok bool) {
	if t := c.populations[r.GetTarget()]; t != nil && t.value == nil || c.overflowed {
		return s, false
	}
	if s.count, ok = c.linkCount(source, r); !ok {
		return s, false
	}
	if !r.GetOptional() && !source.leavesToSubstitute(r) {
		s.mandatory = s.count
	}
	if instances, several := c.templates[r.GetTarget()], c.populations[r.GetTarget()] != nil; several && fansOut(source, r) {
		s, ok = c.fanOut(source, r, s, instances)
	} else if (several || s.count > 1) && instances != nil && r.GetTargetIndex() == nil {
		s, ok = c.choose(source, r, s, instances)
	}
	coming := min(s.count, maxLinks+1)
	if value.Known(r.GetCount()) {
		// The instances still to come will ask for as many, so there is no need to make these first.
		coming *= max(1, len(c.templates[source.template.GetName()])-source.index)
	}
	if ok && coming > 1 && coming > maxLinks-c.linked {
		c.diagnostics.Errorf(diag.LimitExceeded, r.GetRange(), "%s takes the model past its limit of %d relationships", aboutRequirement(source, r), maxLinks)
		c.overflowed, ok = true, false
	}
	return s, ok
}

func aboutRequirement(source *entity, r *modelv1.Requirement) subject {
	return subject{kind: "requirement", name: r.GetName(), owner: source}
}

func (c *completer) linkCount(source *entity, r *modelv1.Requirement) (int, bool) {
	count := r.GetCount()
	if count == nil {
		return 1, true
	}
	about := subject{kind: "the count of requirement", name: r.GetName(), owner: source}
	if v := c.settle(c.valueTask(source, count, nil, about)); v != nil {
		return c.natural(v, count.GetRange(), about)
	}
	return 0, false
}

// choose is for a count of links among the instances of a template.
func (c *completer) choose(source *entity, r *modelv1.Requirement, s spread, instances []*entity) (spread, bool) {
	available := len(instances)
	if r.GetTarget() == source.template.GetName() {
		available--
	}
	if s.mandatory > available {
		finding := c.diagnostics.Errorf(diag.CountOutOfRange, r.GetRange(), "%s needs %d of the instances of %q, and can have only %d",
			aboutRequirement(source, r), s.mandatory, r.GetTarget(), available)
		if available > 0 {
			finding.Hintf("each relationship of one assignment goes to a different node")
		}
		return s, false
	}
	s.count = min(s.count, available)
	if s.mandatory == available && r.GetNodeFilter() == nil && len(r.GetAllocation()) == 0 {
		s.targets = others(instances, source)
	}
	return s, true
}

func others(instances []*entity, source *entity) []*entity {
	if source.index < len(instances) && instances[source.index] == source {
		return slices.Concat(instances[:source.index], instances[source.index+1:])
	}
	return instances
}

// fanOut is for a 1.x assignment that names a template of several instances.
func (c *completer) fanOut(source *entity, r *modelv1.Requirement, s spread, instances []*entity) (spread, bool) {
	if source.standsOn != nil && r == c.hosting(source) {
		return spread{count: 1, mandatory: 1, targets: []*entity{source.standsOn}}, true
	}
	all, bounds := others(instances, source), r.GetOccurrences()
	switch s.count = len(all); {
	case bounds != nil && bounds.Max != nil && bounds.GetMax() < uint64(len(all)):
		s.count = int(bounds.GetMax())
	case len(all) == 0 && bounds == nil && requirementDefinition(source.typ, r.GetName()).GetCount().GetMin() == 0:
		return spread{}, true
	case len(all) >= s.mandatory && r.GetNodeFilter() == nil && bounds == nil:
		return spread{count: len(all), mandatory: len(all), targets: all}, true
	}
	return c.choose(source, r, s, instances)
}

func requirementDefinition(t *modelv1.Type, name string) *modelv1.RequirementDefinition {
	for _, d := range t.GetRequirements() {
		if d.GetName() == name {
			return d
		}
	}
	return nil
}

// checkCounts holds the computed counts of a node's assignments to their
// definitions (2.0 section 8.5.4). The parser has checked those that are written out.
func (c *completer) checkCounts(source *entity, spreads []spread) {
	requirements := source.template.GetRequirements()
	for _, r := range requirements {
		if value.Known(r.GetCount()) {
			continue
		}
		var all, mandatory int
		for i, other := range requirements {
			if other.GetName() == r.GetName() {
				all, mandatory = all+spreads[i].count, mandatory+spreads[i].mandatory
			}
		}
		if d := requirementDefinition(source.typ, r.GetName()); !within(all, d.GetCount()) || !within(mandatory, d.GetCount()) {
			if within(all, d.GetCount()) {
				all = mandatory
			}
			c.diagnostics.Errorf(diag.CountOutOfRange, cmp.Or(r.GetCount().GetRange(), r.GetRange()), "%s has the count %d in all, and its definition allows %s",
				aboutRequirement(source, r), all, describeBounds(d.GetCount())).Relatedf(d.GetRange(), "it is defined here")
		}
	}
}

// indexed settles the target of a link whose assignment gives an index. It is
// false after an error, or if the link has to wait.
func (c *completer) indexed(l *entity, instances []*entity) bool {
	written := l.requirement.GetTargetIndex()
	v := c.evaluate(&scope{completer: c, self: l, requiring: true}, written)
	if v == nil || c.waiting() {
		return false
	}
	index, ok := c.natural(v, written.GetRange(), subject{kind: "the index in requirement", name: l.requirement.GetName(), owner: l.source})
	if ok && index >= len(instances) {
		c.diagnostics.Errorf(diag.CountOutOfRange, written.GetRange(), "%s names instance %s of %q, whose count is %d",
			l.binding.subject, value.Describe(v), l.requirement.GetTarget(), len(instances)).Hintf("the first instance is 0")
		return false
	}
	if ok {
		l.named = instances[index]
	}
	return ok
}

// narrow limits a request to the instances of the template that it names, and
// returns those that it may get. They are nil after an error, or if the link has to wait.
func (c *completer) narrow(l *entity, request *resolutionv1.Requirement, instances []*entity) []*entity {
	r := l.requirement
	if r.GetTargetIndex() != nil && !c.indexed(l, instances) {
		return nil
	}
	mayDecline := l.optional && (r.GetNodeFilter() != nil || len(r.GetAllocation()) > 0)
	switch {
	case l.named != nil:
		request.Target = l.named.id
		return []*entity{l.named}
	case len(instances) == 1 && !mayDecline:
		request.Target = instances[0].id
	default:
		request.Template = r.GetTarget()
	}
	return instances
}

// noteTaken and excludeTaken keep the links of one assignment apart, where they
// are decided in different rounds.
func (l *link) noteTaken() {
	if l.first != nil {
		l.first.ends = append(l.first.ends, l.target.id)
	}
}

func (l *link) excludeTaken() {
	if l.first != nil {
		l.request.Excluded = l.first.ends
	}
}
