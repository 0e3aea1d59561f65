package change

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/artifact"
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
		if duty.Name == of.Name && duty.IsBuiltIn() == of.IsBuiltIn() {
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
		if c.record.hasFailed(s.oldID(), old) {
			c.repeat(s, duty)
		}
		if c.isOutdated(s, old) {
			old.Operation = asLastSeen(old.Operation, duty.Operation)
		}
		for _, r := range c.operationChanges(old.Operation, duty.Operation, c.record.editionOf(s.oldID())) {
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
			c.read(s, old, reading{code: true, leftover: c.record.hasBegun(s.oldID(), old), cause: cause})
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
	return c.record.editionOf(stepID(s.oldID(), old), s.oldID()) != c.record.editionOf(s.oldID())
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
		for _, changed := range c.operationChanges(old.Operation, create.Operation, c.record.editionOf(s.oldID())) {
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

// namesOwnFile reports whether a built-in operation's input is the path of one of its dependencies, which go by content.
func namesOwnFile(operation *modelv1.Operation, input *modelv1.Value) bool {
	return plan.Duty{Operation: operation}.IsBuiltIn() && slices.ContainsFunc(operation.GetImplementation().GetDependencies(),
		func(a *modelv1.Artifact) bool { return a.GetFile() == input.GetText() })
}

// usedArtifactChanges returns the changed artifacts whose paths an input has from get_artifact.
func (c *comparison) usedArtifactChanges(input string, v *modelv1.Value, edition *modelv1.Edition) (readings []reading) {
	value.Contains(v, func(part *modelv1.Value) bool {
		if use, ok := artifact.UseOf(part); ok {
			before := c.files.identify(c.before, edition, c.before.Node(use.Node).GetArtifacts()[use.Name])
			after := c.files.identify(c.after, c.edition, c.after.Node(use.Node).GetArtifacts()[use.Name])
			if before != after {
				subject := fmt.Sprintf("artifact %q in input %q", use.Name, input)
				readings = append(readings, reading{source: sourceOf(before, after), cause: &modelv1.Cause{Subject: subject, Range: part.GetRange()}})
			}
		}
		return false
	})
	return readings
}

// implementationChanges returns what differs in an operation's files, or in where it runs.
func (c *comparison) implementationChanges(old, operation *modelv1.Operation, edition *modelv1.Edition) (readings []reading) {
	was, is := old.GetImplementation(), operation.GetImplementation()
	differs := func(subject, source string) {
		readings = append(readings, reading{code: true, source: source, cause: &modelv1.Cause{Subject: subject, Range: is.GetRange()}})
	}
	before, after := c.files.identify(c.before, edition, was.GetPrimary()), c.files.identify(c.after, c.edition, is.GetPrimary())
	if before != after {
		differs("the script", sourceOf(before, after))
	} else if c.before.runnerOf(was) != c.after.runnerOf(is) {
		differs("the runner", "")
	}
	if was.GetOperationHost() != is.GetOperationHost() || (plan.ProcessorOf(was) == nil) != (plan.ProcessorOf(is) == nil) {
		differs("the host", "")
	}
	lost, gained := without(c.files.identifyAll(c.before, edition, was.GetDependencies()), c.files.identifyAll(c.after, c.edition, is.GetDependencies()))
	for i := range max(len(lost), len(gained)) {
		var before, after identity
		if i < len(lost) {
			before = lost[i]
		}
		if i < len(gained) {
			after = gained[i]
		}
		differs("a dependency", sourceOf(before, after))
	}
	return readings
}

func (s side) runnerOf(i *modelv1.Implementation) string {
	name, _ := plan.Runner(s.Model().GetTypes(), i.GetPrimary())
	return name
}

// without returns what each list has and the other lacks.
func without(a, b []identity) (onlyA, onlyB []identity) {
	if slices.Equal(a, b) {
		return nil, nil
	}
	lacking := func(list, other []identity) []identity {
		return slices.DeleteFunc(slices.Clone(list), func(i identity) bool { return slices.Contains(other, i) })
	}
	return lacking(a, b), lacking(b, a)
}
