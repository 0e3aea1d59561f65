package complete

import (
	"strconv"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/resolve"
)

type link struct {
	source      *entity
	requirement *modelv1.Requirement
	position    int // among all links
	share
	lateness
	crossing
	memory
	// binding is done when the link is decided, and has no value if it failed.
	binding *task
	// request is what the resolver is asked, once the link is ready for it.
	request *resolutionv1.Requirement
	// excused lists the surveys that wait for nothing but the link's own source.
	excused []*survey

	// target stays nil for an optional requirement that nothing fulfils.
	target     *entity
	capability string
	allocation map[string]*modelv1.Value
	reason     *modelv1.Reason
}

// shape returns what a link asks of its target's type.
func (l *link) shape() resolve.Shape {
	r := l.requirement
	return resolve.ShapeOf(&resolutionv1.Requirement{
		NodeType: r.GetNodeType(), CapabilityType: r.GetCapabilityType(), CapabilityName: r.GetCapabilityName(), RelationshipType: r.GetRelationship().GetType(),
	}, l.source.template.GetType())
}

func (c *completer) addLinks(source *entity) {
	ordinals := map[string]int{}
	spreads := make([]spread, 0, 4)
	for _, requirement := range source.template.GetRequirements() {
		name := requirement.GetName()
		s, ok := c.spread(source, requirement)
		if !ok {
			// A link that has failed keeps what reads it from adding errors of its own.
			c.finish(c.addLink(source, requirement, ordinals[name]).binding, nil)
			continue
		}
		spreads = append(spreads, s)
		for i := range s.count {
			l := c.addLink(source, requirement, ordinals[name])
			ordinals[name]++
			if l.share = s.share(i); s.count > 1 && s.targets == nil {
				l.first = source.outgoing[len(source.outgoing)-1-i]
			}
		}
	}
	if len(spreads) == len(source.template.GetRequirements()) {
		c.checkCounts(source, spreads)
	}
}

func (c *completer) addLink(source *entity, requirement *modelv1.Requirement, index int) *entity {
	name, relationship := requirement.GetName(), requirement.GetRelationship()
	l := &entity{
		id:       source.id + "." + name + "." + strconv.Itoa(index),
		index:    index,
		home:     c,
		typ:      c.types.GetRelationship()[relationship.GetType()],
		assigned: relationship,
		link:     &link{source: source, requirement: requirement, position: len(c.links)},
	}
	l.binding = &task{
		subject: aboutRequirement(source, requirement),
		at:      requirement.GetRange(),
		attempt: func(*task) { c.prepare(l) },
	}
	source.outgoing, c.links = append(source.outgoing, l), append(c.links, l)
	c.linked++
	// A node template hides a relationship template of the same name.
	if template, others := relationship.GetName(), c.templates[relationship.GetName()]; template != "" && !areNodes(others) {
		c.templates[template] = append(others, l)
	}
	return l
}

// areNodes tells the instances of a node template, which may be none, from those of a relationship template.
func areNodes(instances []*entity) bool {
	return instances != nil && (len(instances) == 0 || instances[0].node != nil)
}
