package complete

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// fulfil decides every link. Each round asks the resolver about all that are ready.
func (c *completer) fulfil(ctx context.Context, resolver Resolver) error {
	c.allBound = c.compute(subject{kind: "the set of incoming relationships"}, nil, c.gatherIncoming)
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

func (c *completer) gatherIncoming() *modelv1.Value {
	bound, err := c.bound(c.links, func(l *entity) bool { return !l.postponed() })
	if err != nil {
		return nil
	}
	for _, l := range bound {
		if l.target.home == c {
			l.target.incoming = append(l.target.incoming, l)
		}
	}
	return value.Null()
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
		if c.isHosting(l.requirement) {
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
		if len(candidates) > 0 && candidates[0].isOpen() && c.options.Inventory != nil {
			return nil // Its selection has failed, and said why.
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
			l.allocation = binding.GetAllocation()
			l.target.claims = append(l.target.claims, &resolutionv1.Claim{Capability: l.capability, Holder: l.source.String() + round.remark(l), Allocation: l.allocation})
			l.noteTaken()
			c.finish(l.binding, value.Null())
		}
	}
	return nil
}

// placesOf returns where a requirement is sought. Nil is the default order.
func placesOf(r *modelv1.Requirement) (places []resolutionv1.Place) {
	if r.GetImplicit() {
		return []resolutionv1.Place{resolutionv1.Place_PLACE_INTERNAL}
	}
	for _, directive := range r.GetDirectives() {
		if directive == internal {
			places = append(places, resolutionv1.Place_PLACE_INTERNAL)
		} else {
			places = append(places, resolutionv1.Place_PLACE_EXTERNAL)
		}
	}
	return places
}
