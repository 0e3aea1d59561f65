package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	// maxNearest is how many candidates a failure lists.
	maxNearest = 3
	// maxExamined bounds the work of explaining failures. Past it, each further
	// failure looks only at its first few candidates.
	maxExamined = 200_000
)

// rejection is why one candidate does not fulfil a need.
type rejection struct {
	candidate *candidate
	nearness  nearness
	// slot and failed are set from filteredOut on.
	slot   *slot
	failed []*modelv1.Value
}

func (p *problem) conclude(n *need) {
	n.outcome = &resolutionv1.Outcome{}
	switch {
	case n.slot != nil:
		n.outcome.Result = &resolutionv1.Outcome_Binding{Binding: &resolutionv1.Binding{
			Target: n.slot.candidate.GetId(), Capability: n.slot.capability, Reason: &modelv1.Reason{Summary: n.reason()},
		}}
	case n.target != nil || !n.GetOptional():
		n.outcome.Result = &resolutionv1.Outcome_Failure{Failure: p.failure(n)}
	}
}

func (n *need) reason() string {
	if n.target != nil {
		return "the requirement names it"
	}
	reason := "it is " + n.shape.String()
	if len(n.GetClauses()) > 0 {
		reason += ", and passes the node filter"
	}
	for _, s := range n.pool.passed {
		if s == n.slot {
			break
		}
		if s.candidate != n.source {
			return reason + "; the matches before it by name have no room"
		}
	}
	return reason + "; no match comes before it by name"
}

func (p *problem) failure(n *need) *modelv1.Diagnostic {
	var list diag.List
	subject := fmt.Sprintf("requirement %q of node %q", n.GetName(), n.source.GetName())
	if n.target != nil {
		why, sensitive := p.explain(n, p.reject(n, n.target))
		list.Errorf(diag.UnsuitableTarget, n.GetRange(), "node %q cannot fulfil %s: %s", n.target.GetName(), subject, why).
			Relatedf(n.target.GetRange(), "node %q is defined here", n.target.GetName()).Sensitive(sensitive)
		return list.All()[0]
	}
	finding := list.Errorf(diag.UnfulfilledRequirement, n.GetRange(), "nothing fulfils %s, which needs %s", subject, n.shape)
	nearest := p.nearest(n)
	for _, r := range nearest {
		why, sensitive := p.explain(n, r)
		finding.Relatedf(r.candidate.GetRange(), "not %q: %s", r.candidate.GetName(), why).Sensitive(sensitive)
	}
	if len(nearest) == 0 || nearest[0].nearness <= isSource {
		finding.Hintf("add such a node to the template")
	}
	return list.All()[0]
}

// nearest returns the candidates that came closest to fulfilling a need.
func (p *problem) nearest(n *need) []rejection {
	var rejections []rejection
	consider := func(c *candidate) (more bool) {
		r := p.reject(n, c)
		seen := slices.ContainsFunc(rejections, func(other rejection) bool { return other.candidate == c })
		if !seen && (c != n.source || r.nearness == isSource) {
			rejections = append(rejections, r)
			slices.SortStableFunc(rejections, nearer)
			rejections = rejections[:min(len(rejections), maxNearest)]
		}
		p.examined++
		return p.examined < maxExamined || len(rejections) < maxNearest
	}
	for _, s := range n.pool.passed[:min(len(n.pool.passed), maxNearest)] {
		consider(s.candidate)
	}
	for _, s := range p.slots(n.shape) {
		if !consider(s.candidate) {
			break
		}
	}
	// Nodes of the wrong type are worth a mention only when there is no other.
	if len(rejections) == 0 {
		for _, c := range p.candidates {
			if !consider(c) {
				break
			}
		}
	}
	return rejections
}

func nearer(a, b rejection) int {
	return cmp.Or(cmp.Compare(b.nearness, a.nearness), cmp.Compare(len(a.failed), len(b.failed)))
}

// reject says why a candidate is of no use to a need that has no slot.
func (p *problem) reject(n *need, c *candidate) rejection {
	f := p.fit(n.shape, c)
	switch {
	case len(f.capabilities) == 0:
		return rejection{candidate: c, nearness: f.nearness}
	case c == n.source:
		return rejection{candidate: c, nearness: isSource}
	}
	var best rejection
	for _, capability := range f.capabilities {
		r := rejection{candidate: c, nearness: noRoom, slot: p.slot(c, capability)}
		for _, clause := range n.GetClauses() {
			if !p.filter.holds(r.slot, clause) {
				r.nearness, r.failed = filteredOut, append(r.failed, clause)
			}
		}
		if nearer(r, best) < 0 {
			best = r
		}
	}
	return best
}

// explain puts a rejection into words, and says whether it concerns a secret.
func (p *problem) explain(n *need, r rejection) (why string, sensitive bool) {
	switch r.nearness {
	case isSource:
		return "a node cannot fulfil its own requirement", false
	case noRoom:
		why = fmt.Sprintf("its capability %q is full: it takes at most %d", r.slot.capability, r.slot.bounds.GetMax())
		if holders := r.slot.holders; len(holders) > 0 {
			why += fmt.Sprintf(", and node %q needs it", holders[0].source.GetName())
		}
		return why, false
	case filteredOut:
		return p.explainClause(r.slot, r.failed[0])
	default:
		return p.fit(n.shape, r.candidate).objection, false
	}
}

func (p *problem) explainClause(s *slot, clause *modelv1.Value) (why string, sensitive bool) {
	var actuals []string
	valued := true
	for reference := range value.References(clause) {
		actual := p.filter.read(s, reference)
		// What a secret is compared with is as good as a secret.
		sensitive = sensitive || value.Sensitive(actual) || schema.SensitiveName(reference.GetName())
		fact := referenceName(reference) + " is " + value.Describe(actual)
		if value.IsNull(actual) {
			fact, valued = referenceName(reference)+" has no value", false
		}
		if !slices.Contains(actuals, fact) {
			actuals = append(actuals, fact)
		}
	}
	why = "it fails " + spell(clause, sensitive)
	if len(actuals) > 0 {
		why += ": " + strings.Join(actuals, " and ")
	}
	sensitive = sensitive || value.Sensitive(clause)
	if p.filter.holds(s, clause); valued && !sensitive && p.filter.problems.Errors() > 0 {
		why += " (" + p.filter.problems.All()[0].GetMessage() + ")"
	}
	return why, sensitive
}

// spell writes a clause in the form equal(size, "large").
func spell(v *modelv1.Value, secret bool) string {
	secret = secret || v.GetSensitive()
	all := func(values []*modelv1.Value) string {
		spelled := make([]string, len(values))
		for i, item := range values {
			spelled[i] = spell(item, secret)
		}
		return strings.Join(spelled, ", ")
	}
	switch {
	case v.GetReference() != nil:
		return referenceName(v.GetReference())
	case v.GetCall() != nil:
		return v.GetCall().GetFunction() + "(" + all(v.GetCall().GetArguments()) + ")"
	case v.GetList() != nil && !value.Known(v):
		return "[" + all(v.GetList().GetItems()) + "]"
	case secret:
		return value.Describe(value.MarkSensitive(v))
	default:
		return value.Describe(v)
	}
}

func referenceName(reference *modelv1.Reference) string {
	name := reference.GetName()
	if reference.GetCapability() != "" {
		name = reference.GetCapability() + "." + name
	}
	for _, key := range reference.GetPath() {
		name += "[" + value.Describe(key) + "]"
	}
	return name
}
