package complete

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const availableAllocation = "available_allocation"

// addAllocation gives a request the amounts that it takes (2.0 section 8.5.5). It
// reports whether they, and what the candidates have of them, are ready.
func (c *completer) addAllocation(l *entity, request *resolutionv1.Requirement, candidates []*entity) (ready bool) {
	ready = true
	for name, written := range l.requirement.GetAllocation() {
		s := c.survey(request, l, &modelv1.Reference{Owner: query.Capability, Name: name}, candidates)
		surveyed := slices.Contains(l.excused, s) || c.result(&s.task) != nil
		amount := c.amount(l, name, written, candidates)
		if amount == nil || !surveyed {
			ready = false
			continue
		}
		if i := slices.IndexFunc(s.runTime, func(property subject) bool { return property.owner != l.source }); i >= 0 {
			c.diagnostics.Errorf(diag.InvalidAllocation, written.GetRange(), "%s is not known until run time, so it cannot be allocated", s.runTime[i])
			ready = false
		}
		put(&request.Allocation, name, amount)
	}
	return ready
}

// amount evaluates one entry of an allocation. It is nil after an error, or if the link has to wait.
func (c *completer) amount(l *entity, name string, written *modelv1.Value, candidates []*entity) *modelv1.Value {
	v := c.evaluate(&scope{completer: c, self: l, requiring: true}, written)
	if v == nil || c.waiting() {
		return nil
	}
	about := "the allocation of " + name + " by " + l.binding.subject.String()
	if !value.Known(v) {
		c.diagnostics.Errorf(diag.InvalidAllocation, written.GetRange(), "%s must be known before the deployment starts", about)
		return nil
	}
	if d := c.allocatable(l, name, candidates); d != nil && value.IsText(v) {
		// Only the property's type says which units the text has.
		if v = c.converter.Conform(value.At(v, written.GetRange()), &modelv1.Definition{Schema: &modelv1.Schema{Type: d.GetSchema().GetType()}}, about); v == nil {
			return nil
		}
	}
	if number, isNumber := value.Number(v); !isNumber && v.GetScalar() == nil || number < 0 || v.GetScalar().GetMagnitude() < 0 {
		c.diagnostics.Errorf(diag.InvalidAllocation, written.GetRange(), "%s must be a number or a scalar from 0 up, and is %s", about, value.Describe(v))
		return nil
	}
	return v
}

// allocatable returns the definition of the property that an allocation takes from, or nil.
func (c *completer) allocatable(l *entity, name string, candidates []*entity) *modelv1.Definition {
	if d := c.types.GetCapability()[l.requirement.GetCapabilityType()].GetProperties()[name]; d != nil {
		return d
	}
	if l.requirement.GetTarget() == "" || len(candidates) == 0 {
		return nil
	}
	return candidates[0].definition(field{capability: l.requirement.GetCapabilityName(), name: name})
}

// tally is done once some of the links that allocate are decided.
type tally struct {
	*task
	// claims is what each node had by then.
	claims map[*entity][]*resolutionv1.Claim
}

// tally returns that of all links. A node filter cannot wait for its own link,
// so its tally leaves out those whose filters ask what is available.
func (c *completer) tally(forFilter bool) *tally {
	if c.tallies[forFilter] != nil {
		return c.tallies[forFilter]
	}
	asks := func(v *modelv1.Value) bool { return v.GetCall().GetFunction() == availableAllocation }
	counted := func(l *entity) bool {
		return len(l.requirement.GetAllocation()) > 0 && (!forFilter || !value.Contains(l.requirement.GetNodeFilter(), asks))
	}
	own := &tally{}
	own.task = c.compute(subject{kind: "the available allocation"}, nil, func() *modelv1.Value {
		if _, err := c.bound(c.links, counted); err != nil {
			return nil
		}
		for _, e := range c.nodes {
			put(&own.claims, e, e.claims)
		}
		return value.Null()
	})
	put(&c.tallies, forFilter, own)
	return own
}

// available answers $available_allocation (2.0 section 10.2.1.8).
func (s *scope) available(call *modelv1.Value, m match) *modelv1.Value {
	if s.tooEarly("an allocation") {
		return nil
	}
	total, tally := s.read(m.Entity, field{capability: m.Capability, name: m.Name}), s.tally(s.filtering)
	if s.result(tally.task) == nil || total == nil {
		return nil
	}
	claims, decided := tally.claims[m.Entity]
	if !decided {
		claims = m.Entity.claims
	}
	var taken []*modelv1.Value
	for _, claim := range claims {
		if amount := claim.GetAllocation()[m.Name]; amount != nil && claim.GetCapability() == m.Capability {
			taken = append(taken, amount)
		}
	}
	if len(taken) == 0 || value.IsNull(total) {
		return total
	}
	arithmetic := s.evaluator
	return arithmetic.Evaluate(value.At(value.Call("difference", total, value.Call("sum", taken...)), call.GetRange()))
}
