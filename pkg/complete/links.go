package complete

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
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

// fulfil decides every link. Each round asks the resolver about all that are ready.
func (c *completer) fulfil(ctx context.Context, resolver Resolver) error {
	c.allBound = &task{subject: subject{kind: "the set of incoming relationships"}, attempt: c.gatherIncoming}
	if err := c.selectNodes(ctx, resolver); err != nil {
		return err
	}
	c.recall()
	for _, l := range slices.Backward(c.links) {
		c.start(l.binding)
	}
	for {
		if c.drain(); c.excuseSources() {
			continue
		}
		if len(c.unbound) > 0 {
			if err := c.resolve(ctx, resolver); err != nil {
				return err
			}
		} else if !c.breakCycles(&c.diagnostics) {
			return nil
		}
	}
}

func (c *completer) gatherIncoming(t *task) {
	bound, err := c.bound(c.links, func(l *entity) bool { return !l.postponed() })
	switch {
	case err == nil:
		for _, l := range bound {
			if l.target.home == c {
				l.target.incoming = append(l.target.incoming, l)
			}
		}
		c.finish(t, value.Null())
	case !c.waiting():
		c.finish(t, nil)
	}
}

// prepare is an attempt to get a link ready for the resolver.
func (c *completer) prepare(l *entity) {
	if outer := c.handed[l.requirement]; outer != nil {
		c.takeOver(l, outer)
		return
	}
	if c.options.Existing && l.requirement.GetImplicit() {
		c.finish(l.binding, value.Null())
		return
	}
	if made := c.past.made[l.id]; made != nil {
		c.bindNew(l, made.GetId(), &modelv1.NodeTemplate{Name: topology.LocalName(made), Capabilities: made.GetCapabilities()}, c.past.relationships[l.id].GetAllocation())
		return
	}
	c.seek(l)
}

// seek is an attempt to queue a link for the resolver, or to leave it for later.
func (c *completer) seek(l *entity) {
	request := c.request(l)
	switch {
	case c.waiting():
	case request == nil:
		c.finish(l.binding, nil)
	case c.past.model == nil && c.keepsCompute(l, request):
	case c.past.settled(l) && !c.past.pin(l, request), !c.past.settled(l) && c.postpone(l, request):
		c.finish(l.binding, value.Null())
	default:
		if c.isHosting(l) {
			request.Reservation = c.reservation(request.GetClauses())
		}
		l.request, c.unbound = request, append(c.unbound, l)
	}
}

// request returns nil after an error, or if the link has to wait.
func (c *completer) request(l *entity) *resolutionv1.Requirement {
	r := l.requirement
	request := &resolutionv1.Requirement{
		Source: l.source.id, Name: r.GetName(), Range: r.GetRange(), Optional: l.optional,
		NodeType: r.GetNodeType(), CapabilityType: r.GetCapabilityType(), CapabilityName: r.GetCapabilityName(),
		RelationshipType: r.GetRelationship().GetType(), Places: placesOf(r), Preferred: boundTo(l.before),
	}
	candidates := c.visible
	if name := r.GetTarget(); name != "" {
		if candidates = c.templates[name]; !areNodes(candidates) {
			c.diagnostics.Errorf(diag.UnsuitableTarget, r.GetRange(), "%s names %q, which is not a node template", l.binding.subject, name).
				Suggest(name, maps.Keys(c.templates))
			return nil
		}
		if candidates = c.narrow(l, request, candidates); candidates == nil {
			return nil
		}
	}
	if l.first != nil {
		request.Group = l.first.id
	}
	if !c.addAllocation(l, request, candidates) {
		return nil
	}
	if r.GetNodeFilter() != nil && !c.past.settled(l) && !c.addFilter(l, request, candidates) {
		return nil
	}
	return request
}

// resolve sends the links that are ready to the resolver.
func (c *completer) resolve(ctx context.Context, resolver Resolver) error {
	batch := c.unbound
	c.unbound = nil
	slices.SortFunc(batch, inTurn)
	request := &resolutionv1.Problem{Types: c.types, Candidates: c.candidates()}
	for _, l := range batch {
		l.excludeTaken()
		request.Requirements = append(request.Requirements, l.request)
	}
	response, err := resolver.Resolve(ctx, request)
	if err != nil {
		return fmt.Errorf("resolving requirements: %w", err)
	}
	if len(response.GetOutcomes()) != len(batch) {
		return fmt.Errorf("the resolver gave %d outcomes for %d requirements", len(response.GetOutcomes()), len(batch))
	}

	byID := make(map[string]*entity, len(c.visible))
	for _, e := range c.visible {
		byID[e.id] = e
	}
	round := newRound(batch)
	for i, outcome := range response.GetOutcomes() {
		l, binding := batch[i], outcome.GetBinding()
		switch {
		case l.onTrial && binding.GetTarget() != boundTo(l.before):
			c.lapse(l)
		case outcome.GetFailure() != nil:
			c.unfulfilled(l, outcome.GetFailure())
		case !round.fixes(l):
			c.unbound = append(c.unbound, l)
		case binding == nil:
			if warning := outcome.GetWarning(); warning != nil {
				c.diagnostics.Add(warning)
			}
			c.finish(l.binding, value.Null())
		case byID[binding.GetTarget()] == nil:
			return fmt.Errorf("the resolver chose %q, which is not a candidate", binding.GetTarget())
		default:
			l.target, l.capability, l.reason = byID[binding.GetTarget()], binding.GetCapability(), l.reasonFor(binding)
			l.target.claims = append(l.target.claims, &resolutionv1.Claim{Capability: l.capability, Holder: "node " + strconv.Quote(l.source.name()) + round.remark(l), Allocation: binding.GetAllocation()})
			l.allocation = binding.GetAllocation()
			l.noteTaken()
			c.finish(l.binding, value.Null())
		}
	}
	return nil
}

// candidates describes the nodes to the resolver, with only the values that
// filters read.
func (c *completer) candidates() []*resolutionv1.Candidate {
	candidates := make([]*resolutionv1.Candidate, len(c.visible))
	for i, e := range c.visible {
		candidate := &resolutionv1.Candidate{Id: e.id, Name: e.name(), Range: e.template.GetRange(), Type: e.template.GetType(), Template: e.template.GetName(), Claims: e.claims}
		e.offer(candidate)
		if name, ok := c.borrowed[e]; ok {
			// Its capacity is checked once the topologies are joined.
			candidate.Template, candidate.Claims = name, nil
		}
		c.individuate(candidate, e)
		for _, f := range e.filtered {
			v := e.written(f)
			if t := e.values[f]; t != nil {
				v = t.value
			}
			switch v = c.current(e, f, v); {
			case value.IsNull(v) || !value.Known(v):
			case f.capability == "":
				put(&candidate.Properties, f.name, v)
			default:
				if candidate.GetCapabilities()[f.capability] == nil {
					put(&candidate.Capabilities, f.capability, &modelv1.Capability{})
				}
				put(&candidate.Capabilities[f.capability].Properties, f.name, v)
			}
		}
		candidates[i] = candidate
	}
	return candidates
}

// put adds to a map, which it makes if need be.
func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
}
