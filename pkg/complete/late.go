package complete

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// maxLateEntries bounds the candidates and reads of all late requirements
// together, which grow as their product.
const maxLateEntries = 1_000_000

// lateness is what sets a link apart if the orchestrator fulfils it during the run.
type lateness struct {
	// runTimeClause is a clause of its filter that reads a run-time value.
	runTimeClause *modelv1.Value
	// late is its entry in the model, or nil for any other link.
	late *modelv1.LateRequirement
}

// postponed reports whether a link is left for the run, and so has no target yet.
func (l *link) postponed() bool { return l.late != nil && !l.late.GetDecided() }

// awaitsInventory reports whether a link is postponed only for want of an inventory.
func (l *link) awaitsInventory() bool {
	return l.postponed() && l.late.GetOpen() && !l.requirement.GetRuntime() && l.runTimeClause == nil
}

// awaitsRun reports whether a link would be postponed even with an inventory.
func (l *link) awaitsRun() bool { return l.postponed() && !l.awaitsInventory() }

// postponedError stops a walk at a link that is left for the run.
type postponedError struct{ link *entity }

func (e postponedError) Error() string {
	return e.link.binding.subject.String() + " is fulfilled during the run"
}

// stubFor returns what stands for a value whose walk was stopped so, or else nil.
func stubFor(err error, at *modelv1.Range) *modelv1.Value {
	if stopped, ok := errors.AsType[postponedError](err); ok {
		return value.At(value.Ref(topology.LateTarget(stopped.link.id)), at)
	}
	return nil
}

// postpone leaves a link for the run if it has to wait for that, and reports
// whether it did. If its time has come, the request gets the values so far.
func (c *completer) postpone(l *entity, request *resolutionv1.Requirement) bool {
	r, open := l.requirement, c.staysOpen(l)
	if !r.GetRuntime() && l.runTimeClause == nil && !open {
		return false
	}
	if !r.GetRuntime() && l.runTimeClause != nil {
		c.diagnostics.Warnf(diag.PostponedFilter, cmp.Or(l.runTimeClause.GetRange(), r.GetRange()),
			"%s is fulfilled during the run, because its node filter reads a run-time value", l.binding.subject).
			Hintf(`say "runtime: true" in the assignment if that is meant`)
	}
	for _, wait := range r.GetRelationship().GetStateWaits().GetWaits() {
		if wait.GetNode() == modelv1.End_END_TARGET && !open {
			c.diagnostics.Warnf(diag.Unsupported, r.GetRange(), "%s is fulfilled during the run, so its relationship cannot hold up the target", l.binding.subject).
				Relatedf(wait.GetRange(), "this state_wait has no effect")
		}
	}
	l.late = &modelv1.LateRequirement{
		Id: l.id, Range: r.GetRange(), Source: l.source.id, Requirement: r.GetName(), Optional: l.optional,
		Hosting: c.isHosting(r),
		Decided: c.past.due[l.id], Open: open,
	}
	if c.staysUnbound(l) {
		l.late.Decided = true
		return true
	}
	if l.postponed() && !open && l.before != nil && c.past.model == nil {
		l.onTrial, l.late.Decided = true, true
	}
	if l.postponed() {
		c.listChoices(l, request)
		c.postponed = append(c.postponed, l)
		return true
	}
	for i, clause := range request.GetClauses() {
		request.Clauses[i] = cmp.Or(c.past.evaluate(clause, c.completion), value.Bool(false))
	}
	return false
}

// listChoices gives a late requirement its candidates, and what its filter reads.
func (c *completer) listChoices(l *entity, request *resolutionv1.Requirement) {
	if c.lateEntries > maxLateEntries {
		return
	}
	seen := map[topology.Attribute]bool{}
	read := func(r *modelv1.Reference) {
		if key := topology.AttributeOf(r); !seen[key] {
			seen[key] = true
			whole := messages.Shallow(r)
			whole.Path = nil
			l.late.Reads = append(l.late.Reads, value.Ref(whole))
		}
	}
	var ofCandidate []*modelv1.Reference
	for reference := range value.References(value.List(request.GetClauses()...)) {
		if readsCandidate(reference) {
			ofCandidate = append(ofCandidate, reference)
		} else {
			read(reference)
		}
	}
	shape := l.shape()
	for _, e := range c.suiting(shape, l.requirement.GetTarget()) {
		if e == l.source || e.isExternal() || l.late.GetOpen() && l.requirement.GetTarget() == "" || request.GetTarget() != "" && request.GetTarget() != e.id {
			continue
		}
		l.late.Candidates = append(l.late.Candidates, e.id)
		for _, reference := range ofCandidate {
			e.readFields(c.fieldsRead(shape, e.template.GetType(), reference), read)
		}
	}
	if c.lateEntries += len(l.late.GetCandidates()) + len(l.late.GetReads()); c.lateEntries > maxLateEntries {
		c.diagnostics.Errorf(diag.LimitExceeded, l.requirement.GetRange(),
			"the requirements that are fulfilled during the run have more than %d candidates and attributes to read, in all", maxLateEntries).
			Hintf("narrow them with a node type or a node template")
	}
}

// readFields calls read for each attribute that is, or stands behind, one of a candidate's fields.
func (e *entity) readFields(fields []field, read func(*modelv1.Reference)) {
	for _, f := range fields {
		if e.definition(f) != nil || e.hasAttribute(f) {
			read(&modelv1.Reference{Owner: e.id, Capability: f.capability, Name: f.name})
		} else if derived := e.values[f]; derived != nil {
			for behind := range value.References(derived.value) {
				read(behind)
			}
		}
	}
}

type suitingKey struct {
	shape    resolve.Shape
	template string
}

// suiting returns the nodes whose types suit a shape, of one template if it is named.
func (c *completer) suiting(shape resolve.Shape, template string) []*entity {
	key := suitingKey{shape, template}
	nodes, known := c.suited[key]
	if known {
		return nodes
	}
	among, suits := c.visible, map[string]bool{}
	if template != "" {
		among = c.templates[template]
	}
	for _, e := range among {
		nodeType := e.template.GetType()
		if _, known := suits[nodeType]; !known {
			suits[nodeType] = shape.Objection(c.types, nodeType) == ""
		}
		if suits[nodeType] {
			nodes = append(nodes, e)
		}
	}
	put(&c.suited, key, nodes)
	return nodes
}

func readsCandidate(r *modelv1.Reference) bool {
	return r.GetOwner() == query.Target || r.GetOwner() == query.Capability
}

func (e *entity) hasAttribute(f field) bool {
	return e.definition(field{f.capability, f.name, true}) != nil
}

// mayEndAt returns an error if a link that is left for the run could end at a node.
func (c *completer) mayEndAt(e *entity) error {
	for _, l := range c.postponed {
		if slices.Contains(l.late.GetCandidates(), e.id) {
			return postponedError{l}
		}
	}
	return nil
}
