package complete

import (
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// standing is what exists when a model is completed for a change. Unlike the past
// of a run, it is only preferred: each of its choices must still be valid.
type standing struct {
	// graph is nil if nothing stands.
	graph *topology.Graph
	// decided has the late requirements that have been fulfilled, if need be with nothing.
	decided map[string]*modelv1.LateRequirement
}

func newStanding(model *modelv1.Model) (s standing) {
	if model == nil {
		return s
	}
	s.graph = topology.New(model)
	for _, late := range model.GetLate() {
		if late.GetDecided() {
			put(&s.decided, late.GetId(), late)
		}
	}
	return s
}

func (s *standing) node(id string) *modelv1.Node {
	if s.graph == nil {
		return nil
	}
	return s.graph.Node(id)
}

// memory is what a link has if it stands already.
type memory struct {
	// before is the relationship that it continues, which may have had another index.
	before *modelv1.Relationship
	// onTrial is set while a late requirement is with the resolver only to learn
	// whether its target is still valid.
	onTrial bool
}

// boundTo returns the node that a relationship was bound to, before capability mappings led on.
func boundTo(r *modelv1.Relationship) string {
	if through := r.GetThrough(); len(through) > 0 {
		return through[0]
	}
	return r.GetTarget()
}

// recall gives each link the relationship that it continues: the one with its id or,
// if that has lost its target, one of the same requirement whose id has gone.
func (c *completer) recall() {
	if c.standing.graph == nil {
		return
	}
	present := make(map[string]bool, len(c.visible))
	for _, e := range c.visible {
		present[e.id] = true
	}
	for _, e := range c.nodes {
		stood := c.standing.graph.Outgoing(e.id)
		if len(stood) == 0 {
			continue
		}
		continued := 0
		for _, l := range e.outgoing {
			r := c.standing.graph.Relationship(l.id)
			if r != nil && (present[boundTo(r)] || c.standing.node(r.GetTarget()).GetMadeFor() == l.id) {
				l.before = r
				continued++
			}
		}
		if continued < len(stood) {
			inherit(e.outgoing, stood, present)
		}
	}
}

// inherit hands the relationships that no link continues to the links that continue none.
func inherit(links []*entity, stood []*modelv1.Relationship, present map[string]bool) {
	continued := make(map[*modelv1.Relationship]bool, len(links))
	for _, l := range links {
		continued[l.before] = true
	}
	spare := map[string][]*modelv1.Relationship{}
	for _, r := range stood {
		if !continued[r] && present[boundTo(r)] {
			spare[r.GetRequirement()] = append(spare[r.GetRequirement()], r)
		}
	}
	for _, l := range links {
		if name := l.requirement.GetName(); l.before == nil && len(spare[name]) > 0 {
			l.before, spare[name] = spare[name][0], spare[name][1:]
		}
	}
}

// keepsCompute gives a link the Compute that was made for it, if it may still have one.
func (c *completer) keepsCompute(l *entity, request *resolutionv1.Requirement) bool {
	if l.before == nil || c.standing.node(l.before.GetTarget()).GetMadeFor() != l.id {
		return false
	}
	if l.request = request; c.newCapabilities(l) == nil {
		return false
	}
	if l.requirement.GetRuntime() || l.runTimeClause != nil {
		l.late = c.standing.decided[l.id]
	}
	c.unfulfilled(l, nil)
	return true
}

// staysUnbound reports whether an optional late requirement was decided with no target.
func (c *completer) staysUnbound(l *entity) bool {
	return l.optional && !c.past.due[l.id] && c.standing.decided[l.id] != nil && c.standing.graph.Relationship(l.id) == nil
}

// lapse is for a link on trial that cannot keep its target: it is left for the run again.
func (c *completer) lapse(l *entity) {
	l.memory, l.late = memory{}, nil
	c.queue = append(c.queue, l.binding)
}

// reasonFor keeps the reason for a choice that stays.
func (l *link) reasonFor(binding *resolutionv1.Binding) *modelv1.Reason {
	if l.request.GetTarget() == "" && binding.GetTarget() == boundTo(l.before) {
		return l.before.GetReason()
	}
	return binding.GetReason()
}

// innerTarget returns the instance that a link reached through a capability mapping, or nil.
func (l *link) innerTarget(instances []*entity) *entity {
	if l.before == nil {
		return nil
	}
	i := slices.IndexFunc(instances, func(e *entity) bool {
		return e.id == l.before.GetTarget() || slices.Contains(l.before.GetThrough(), e.id)
	})
	if i < 0 {
		return nil
	}
	return instances[i]
}

// fellBack reports whether a node marked "select" stands by a later directive, which it may go on doing.
func (c *completer) fellBack(e *entity) bool {
	before := c.standing.node(e.id)
	return before.GetOrigin() == nil && len(before.GetDirectives()) > 1 && slices.Equal(before.GetDirectives(), e.template.GetDirectives())
}

// standingSubstitute returns the substitute that a node has, if the node still passes its filter.
func (c *completer) standingSubstitute(e *entity) (offer, bool) {
	if before := c.standing.node(e.id).GetSubstitute(); before != nil {
		for _, o := range c.offersFor(e.typ) {
			if o.file() == before.GetTemplate() {
				v, ok := c.judgeNode(e, o.GetSubstitution().GetFilter(), &completer{completion: c.completion, template: o.Template})
				return o, ok && v.failed == 0
			}
		}
	}
	return offer{}, false
}

// createdInstead reports whether a node stands as created for want of a substitute, and may go on so.
func (c *completer) createdInstead(e *entity) bool {
	before := c.standing.node(e.id)
	return e.fallback() == "create" && before.GetSubstitute() == nil && before.GetOrigin() == nil &&
		slices.Equal(before.GetDirectives(), e.template.GetDirectives())
}
