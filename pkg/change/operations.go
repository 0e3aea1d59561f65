package change

import (
	"cmp"
	"fmt"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// reading is one changed thing, as one operation reads it.
type reading struct {
	role  string
	cause *modelv1.Cause
	// source is the same in two readings that are certainly of one thing.
	source string
	// values is the key of its shift, and input its name, if it is an input's value.
	values, input string
	// queries has what an input is worked out from, and query the one that is all of it in both models.
	queries []string
	query   string
	// code says that it is a part of the operation, not something given to it.
	code bool
	// builtIn says that the operation is Tutti's own, for which no target_changed can stand in.
	builtIn bool
	// pending says that the operation has yet to run, and so will take it up.
	pending bool
	// leftover says that the operation is gone, and what it did, even in part, has to be undone.
	leftover bool
	// doubt is set where only the run can tell whether it changes.
	doubt *doubt
}

// given returns the value of an input.
func given(input *modelv1.Definition) *modelv1.Value {
	v := cmp.Or(input.GetValue(), input.GetDefault())
	if v != nil && input.GetSensitive() && !v.GetSensitive() {
		return value.MarkSensitive(v)
	}
	return v
}

// counterpart returns the duty that does the same in the other model. The name of a template's interface does not count.
func counterpart(duties []plan.Duty, of plan.Duty) (plan.Duty, bool) {
	for _, duty := range duties {
		if duty.Name == of.Name && duty.IsBuiltIn() == of.IsBuiltIn() && (!of.IsBuiltIn() || duty.Interface == of.Interface) {
			return duty, true
		}
	}
	return plan.Duty{}, false
}

// compareDuties finds the readings of a subject's lifecycle operations.
func (c *comparison) compareDuties(s *subject, oldDuties []plan.Duty) {
	for _, duty := range s.duties {
		old, existed := counterpart(oldDuties, duty)
		if !existed {
			c.read(s, duty, reading{code: true, cause: &modelv1.Cause{Subject: duty.String() + " is new"}})
			c.readChangedQueries(s, duty, oldDuties)
		}
		if c.readNewInputs(s, old, duty); !existed {
			continue
		}
		if c.record.HasFailed(s.oldID(), old) {
			c.repeat(s, duty)
		}
		if c.isOutdated(s, old) {
			old.Operation = asLastSeen(old.Operation, duty.Operation)
		}
		for _, r := range c.operationChanges(old.Operation, duty.Operation, c.record.EditionOf(s.oldID())) {
			r.cause.Subject += " of " + duty.String()
			c.read(s, duty, r)
		}
		c.compareLimits(s, old, duty)
	}
	for _, old := range oldDuties {
		if _, kept := counterpart(s.duties, old); kept || c.isOutdated(s, old) {
			continue
		}
		cause := &modelv1.Cause{Subject: old.String() + " is gone", Range: s.at()}
		if old.Role == roleCreate || old.Role == roleStart || phaseOf(old.Role) == phaseLink {
			c.read(s, old, reading{code: true, leftover: c.record.HasBegun(s.oldID(), old), cause: cause})
		} else {
			cause.Effect = runsNothing
			s.explain(cause)
		}
	}
}

// isOutdated reports whether an operation is an undo that stands as an earlier
// revision had it. The update that left it so has reported that.
func (c *comparison) isOutdated(s *subject, old plan.Duty) bool {
	if old.Role != "" && phaseOf(old.Role) != phaseUnlink || len(c.record.GetRevisions()) == 0 {
		return false
	}
	return c.record.EditionOf(old.ID(s.oldID()), s.oldID()) != c.record.EditionOf(s.oldID())
}

// asLastSeen returns an outdated undo as the latest revision had it, as far as can be told: with
// the values that it stands with, and naming the files that it names now.
func asLastSeen(old, operation *modelv1.Operation) *modelv1.Operation {
	if old == nil || operation == nil {
		return nil
	}
	inputs := map[string]*modelv1.Definition{}
	for name, input := range operation.GetInputs() {
		inputs[name] = cmp.Or(old.GetInputs()[name], input)
	}
	return &modelv1.Operation{Implementation: operation.GetImplementation(), Inputs: inputs, Outputs: operation.GetOutputs()}
}

// repeat runs an operation again whose last attempt failed, unless finishing the subject does that.
func (c *comparison) repeat(s *subject, duty plan.Duty) {
	if s.isNode() && duty.Role != roleCreate && c.record.hasPassed(s.oldNode, duty.Role) || duty.Role == roleTargetChanged {
		c.rerun(s, duty.Role)
		s.because(duty.String() + " has yet to succeed")
	}
}

// readChangedQueries lets a new operation apply a changed value that it names as create does.
func (c *comparison) readChangedQueries(s *subject, duty plan.Duty, oldDuties []plan.Duty) {
	inputs := duty.Operation.GetInputs()
	for _, create := range s.duties {
		old, existed := counterpart(oldDuties, create)
		if create.Role != roleCreate || !existed {
			continue
		}
		for _, changed := range c.operationChanges(old.Operation, create.Operation, c.record.EditionOf(s.oldID())) {
			for _, name := range namesOf(nil, inputs) {
				if queries := inputs[name].GetQueries().GetTexts(); slices.Contains(queries, changed.query) {
					c.read(s, duty, reading{queries: queries, cause: &modelv1.Cause{Subject: fmt.Sprintf("input %q of %s", name, duty)}})
				}
			}
		}
	}
}

// readNewInputs lets an operation apply the changed properties that it was not given before.
func (c *comparison) readNewInputs(s *subject, old, duty plan.Duty) {
	if s.findings == nil {
		return
	}
	for _, name := range namesOf(nil, duty.Operation.GetInputs()) {
		if old.Operation.GetInputs()[name] != nil {
			continue
		}
		after := given(duty.Operation.GetInputs()[name])
		i := slices.IndexFunc(s.values, func(v namedShift) bool { return value.Equal(v.after, after) })
		if i >= 0 && after != nil && !isShared(after, s.node.GetProperties()) {
			r := inputReading(name, shift{s.values[i].before, after})
			r.cause.Subject += " of " + duty.String()
			c.read(s, duty, r)
		}
	}
}

// isShared reports whether several properties have a value, so that it could be from any of them.
func isShared(v *modelv1.Value, properties map[string]*modelv1.Value) bool {
	count := 0
	for _, property := range properties {
		if value.Equal(property, v) {
			count++
		}
	}
	return count > 1
}

func inputReading(name string, values shift) reading {
	r := reading{cause: values.cause(fmt.Sprintf("input %q", name), nil), values: values.key(), input: name}
	if at := values.after.GetRange(); at != nil {
		r.source = fmt.Sprintf("value %s:%d:%d %s", at.GetFile(), at.GetLine(), at.GetColumn(), r.values)
	}
	return r
}

func (r *reading) trace(before, after *modelv1.Queries) {
	r.queries = after.GetTexts()
	if before.GetBare() && after.GetBare() && slices.Equal(before.GetTexts(), r.queries) {
		r.query = r.queries[0]
	}
}

// operationChanges returns what differs in an operation. The subjects of the causes do not name it yet.
func (c *comparison) operationChanges(old, operation *modelv1.Operation, edition *modelv1.Edition) []reading {
	readings := c.implementationChanges(old, operation, edition)
	for _, name := range namesOf(old.GetInputs(), operation.GetInputs()) {
		values := shift{given(old.GetInputs()[name]), given(operation.GetInputs()[name])}
		switch {
		case c.same(values.before, values.after):
			readings = append(readings, c.usedArtifactChanges(name, values.after, edition)...)
		case !namesOwnFile(old, values.before) && !namesOwnFile(operation, values.after):
			r := inputReading(name, values)
			r.trace(old.GetInputs()[name].GetQueries(), operation.GetInputs()[name].GetQueries())
			readings = append(readings, r)
		}
	}
	for _, name := range namesOf(nil, operation.GetOutputs()) {
		if was := old.GetOutputs()[name]; was == nil || !c.same(was.GetMapping(), operation.GetOutputs()[name].GetMapping()) {
			readings = append(readings, reading{code: true, cause: &modelv1.Cause{Subject: fmt.Sprintf("output %q", name)}})
		}
	}
	return readings
}
