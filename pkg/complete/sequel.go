package complete

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/function"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// past is what a run has settled by the time that its model is completed again.
type past struct {
	// model is nil for the first completion.
	model         *modelv1.Model
	relationships map[string]*modelv1.Relationship
	late          map[string]*modelv1.LateRequirement
	origins       map[string]*modelv1.Origin
	// made has the new Compute nodes, by the relationship that each is for.
	made       map[string]*modelv1.Node
	due        map[string]bool
	attributes map[topology.Attribute]*modelv1.Value
}

func newPast(sequel *modelv1.Sequel, stood []*modelv1.Assignment) past {
	p := past{model: sequel.GetEarlier()}
	for _, r := range p.model.GetRelationships() {
		put(&p.relationships, r.GetId(), r)
	}
	for _, node := range p.model.GetNodes() {
		put(&p.origins, node.GetId(), node.GetOrigin())
		if id := node.GetMadeFor(); id != "" {
			put(&p.made, id, node)
		}
	}
	for _, late := range p.model.GetLate() {
		put(&p.late, late.GetId(), late)
	}
	for _, id := range sequel.GetDue() {
		put(&p.due, id, true)
	}
	for _, assignment := range slices.Concat(stood, sequel.GetAttributes()) {
		put(&p.attributes, topology.AttributeOf(assignment.GetTarget()), assignment.GetValue())
	}
	return p
}

// settled reports whether an earlier completion decided a link.
func (p *past) settled(l *entity) bool {
	late := p.late[l.id]
	return p.model != nil && (late == nil || late.GetDecided())
}

// pin holds a link to the target that it had, whatever its filter would say by
// now. It still goes to the resolver, which counts what it takes. It reports
// whether the link had a target.
func (p *past) pin(l *entity, request *resolutionv1.Requirement) bool {
	earlier := p.relationships[l.id]
	if l.late = p.late[l.id]; earlier == nil {
		return false
	}
	request.Template, request.Optional = "", false
	if p.origins[earlier.GetTarget()].GetEnrolled() {
		// The inventory counts it already, and the host may have less room by now.
		request.Allocation = nil
	}
	if through := earlier.GetThrough(); len(through) > 0 {
		request.Target = through[0]
	} else {
		request.Target, request.CapabilityName = earlier.GetTarget(), earlier.GetCapability()
	}
	return true
}

// allocation returns what a link took of its target, at the time when it got it.
func (p *past) allocation(l *entity) map[string]*modelv1.Value {
	if earlier := p.relationships[l.id]; earlier != nil {
		return earlier.GetAllocation()
	}
	return l.allocation
}

// reason returns why a link got its target, at the time when it did.
func (p *past) reason(l *entity) *modelv1.Reason {
	return cmp.Or(p.relationships[l.id].GetReason(), l.reason)
}

// evaluate fills in what a clause reads of others than the candidate.
func (p *past) evaluate(clause *modelv1.Value, c *completion) *modelv1.Value {
	evaluator := function.Evaluator{Types: c.types, Scope: p, Diagnostics: &c.diagnostics}
	return evaluator.Evaluate(clause)
}

// Read implements function.Scope. What nothing has set is null.
func (p *past) Read(reference *modelv1.Value) *modelv1.Value {
	r := reference.GetReference()
	if readsCandidate(r) {
		return reference
	}
	part, err := value.Descend(value.OrNull(p.attributes[topology.AttributeOf(r)]), r.GetPath())
	if err != nil {
		return value.Null()
	}
	return value.InPlaceOf(part, reference)
}

// Query implements function.Scope. A clause's queries have been answered.
func (p *past) Query(call *modelv1.Value, _ []*modelv1.Value) *modelv1.Value { return call }
