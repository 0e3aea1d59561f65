package change

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

const runsNothing = "nothing runs for it"

// read hands a subject a reading, to be judged together with the others of its round.
func (c *comparison) read(s *subject, by plan.Duty, r reading) {
	f := s.found()
	if len(f.unjudged) == 0 {
		c.flow.unjudged = append(c.flow.unjudged, s)
	}
	r.role, r.pending = by.Role, builds(by.Role) && !c.hasRun(s, by) && !r.leftover && !c.strands(s, by, r)
	r.builtIn = by.IsBuiltIn()
	r.cause.Range = cmp.Or(r.cause.GetRange(), by.Operation.GetRange(), s.at())
	f.unjudged, f.read[r.values] = append(f.unjudged, r), true
	for _, query := range r.queries {
		f.read[query] = true
	}
}

// strands reports whether running a failed create again, with another value, could
// leave behind what it made with the first, where delete would no longer look.
func (c *comparison) strands(s *subject, duty plan.Duty, r reading) bool {
	return s.isNode() && duty.Role == roleCreate && !r.code && r.doubt == nil && c.record.HasFailed(s.oldID(), duty)
}

// hasRun reports whether it is too late for a duty to take up a change in the course of building its subject.
func (c *comparison) hasRun(s *subject, duty plan.Duty) bool {
	if s.isNode() && c.record.hasPassed(s.oldNode, duty.Role) {
		return true
	}
	if !s.isNode() {
		old, existed := counterpart(c.oldDutiesOf(s.oldLink), duty)
		if duty = old; !existed {
			return true
		}
	}
	return c.record.HasBegun(s.oldID(), duty) && !c.record.HasFailed(s.oldID(), duty)
}

// judge decides what follows from a subject's latest readings.
func (c *comparison) judge(s *subject) {
	readings := s.unjudged
	s.unjudged = nil
	appliers := newAppliers(readings)
	for _, r := range readings {
		switch {
		case s.kind == added:
		case r.pending:
			if r.doubt == nil && s.stays() {
				s.conclude(r, r.role+" is still to run")
			}
		case s.isNode():
			c.judgeNode(s, r, appliers)
		default:
			c.judgeRelationship(s, r)
		}
	}
}

// conclude gives a reading as a reason, unless another of the same thing had the same effect.
func (s *subject) conclude(r reading, effect string) {
	if key := [2]string{r.source, effect}; r.source == "" || !s.said[key] {
		r.cause.Effect, s.said[key] = effect, true
		s.explain(r.cause)
	}
}

func (c *comparison) judgeNode(s *subject, r reading, a appliers) {
	applied := func(roles ...string) bool {
		return slices.ContainsFunc(roles, func(role string) bool { return c.applies(s, a, role, r) })
	}
	switch {
	case r.role == roleCreate && applied(roleModify, roleConfigure, roleStart), r.role == roleStart && applied(roleModify, roleConfigure):
	case r.role == roleCreate && r.doubt != nil && r.doubt.slight:
		if s.stays() {
			s.conclude(r, "no output maps to it and only create reads it, so "+runsNothing)
		}
	case r.role == roleCreate:
		r.cause.Effect = "only create reads it"
		if r.code {
			r.cause.Effect = "create runs only once"
		}
		c.replace(s, r.cause)
	case !s.stays():
	case r.role == roleModify && r.code:
		s.conclude(r, runsNothing)
	default:
		c.rerunFor(s, r.role, r)
	}
}

func (c *comparison) judgeRelationship(s *subject, r reading) {
	switch phase := phaseOf(r.role); {
	case !s.stays():
	case !r.code && !r.builtIn && s.has(roleTargetChanged):
		c.rerunFor(s, roleTargetChanged, r)
	case phase >= phaseNotify:
		if r.doubt == nil {
			s.conclude(r, runsNothing)
		}
	case phase == phaseLink:
		if r.cause.Effect = "it has no target_changed"; r.code || r.builtIn {
			r.cause.Effect = r.role + " runs only once"
		}
		c.replace(s, r.cause)
	default:
		c.rerunFor(s, r.role, r)
	}
}

func (c *comparison) rerunFor(s *subject, role string, r reading) {
	effect := role + " runs"
	if role == roleStart {
		if effect = "stop and start run"; !s.has(roleStart) {
			effect = "stop runs"
		}
	}
	if r.doubt == nil {
		c.rerun(s, role)
	} else {
		c.rerun(s, role, r.doubt.attribute)
		effect += " if it changes"
	}
	s.conclude(r, effect)
}

// rerun has an operation run again: if one of some attributes changes or, with none, in any case.
func (c *comparison) rerun(s *subject, role string, ifChanged ...topology.Attribute) {
	f := s.found()
	i := slices.IndexFunc(f.reruns, func(r *rerun) bool { return r.role == role })
	if i < 0 {
		i, f.reruns = len(f.reruns), append(f.reruns, &rerun{role: role, listed: map[topology.Attribute]bool{}})
		c.flow.runs = append(c.flow.runs, run{s, role})
	}
	r := f.reruns[i]
	r.always = r.always || len(ifChanged) == 0
	for _, attribute := range ifChanged {
		if !r.listed[attribute] {
			r.listed[attribute], r.ifChanged = true, append(r.ifChanged, attribute)
		}
	}
}

// replace has a subject torn down and built again. From then on only the reasons for that are kept.
func (c *comparison) replace(s *subject, cause *modelv1.Cause) {
	if s.stays() {
		s.found().causes = nil
		c.build(s, replaced)
	}
	if s.kind == replaced {
		s.explain(cause)
	}
}

// build has all of a subject's lifecycle run, or what it lacks.
func (c *comparison) build(s *subject, kind modelv1.ChangeKind) {
	if s.kind != kind {
		s.kind, c.flow.runs = kind, append(c.flow.runs, run{subject: s})
	}
}

// appliers indexes the readings of a round by role and by what they read.
type appliers struct {
	sources map[[2]string]bool
	// inputs has the names of the inputs that go from one value to one other.
	inputs map[[2]string][]string
}

func newAppliers(readings []reading) appliers {
	a := appliers{map[[2]string]bool{}, map[[2]string][]string{}}
	for _, r := range readings {
		if r.role == roleModify && r.code {
			continue
		}
		if r.source != "" {
			a.sources[[2]string{r.role, r.source}] = true
		}
		for _, query := range r.queries {
			a.sources[[2]string{r.role, query}] = true
		}
		if key := [2]string{r.role, r.values}; r.values != "" && !slices.Contains(a.inputs[key], r.input) {
			a.inputs[key] = append(a.inputs[key], r.input)
		}
	}
	return a
}

// applies reports whether the operation of a role reads what r does.
//
// That is certain where both name one property or input in the same words. Otherwise,
// two inputs that go from the same value to the same other are taken for one, provided
// that the operation reads as many of those as there are properties or inputs that did so.
func (c *comparison) applies(s *subject, a appliers, role string, r reading) bool {
	if a.sources[[2]string{role, r.source}] || a.sources[[2]string{role, r.query}] {
		return true
	}
	names := a.inputs[[2]string{role, r.values}]
	if origins := cmp.Or(max(s.sources[r.values], c.inputs[r.values]), min(1, c.properties[r.values])); origins > 0 {
		return len(names) >= origins
	}
	return slices.Contains(names, r.input)
}
