package complete

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/query"
	"github.com/tutti-tosca/tutti/pkg/resolve"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// survey evaluates one property on every candidate for a shape of requirement,
// once for all the filters that read it.
type survey struct {
	task
	// runTime lists the names that turned out to be stubs or attributes.
	runTime []subject
	// unread counts the properties that were not ready at the last attempt.
	unread int
}

type surveyKey struct {
	shape                                     resolve.Shape
	template, target, owner, capability, name string
}

// addFilter gives a request its clauses, evaluated but for what they read of the
// candidate. It reports whether they and all that they read are ready.
func (c *completer) addFilter(l *entity, request *resolutionv1.Requirement, candidates []*entity) (ready bool) {
	ready = true
	for _, written := range appendClauses(nil, l.requirement.GetNodeFilter()) {
		clause := c.evaluate(&scope{completer: c, self: l, filtering: true}, written)
		if clause == nil {
			ready = false
			continue
		}
		request.Clauses = append(request.Clauses, clause)
		for reference := range value.References(clause) {
			if !readsCandidate(reference) {
				l.runTimeClause = written
			} else if !c.surveyed(l, c.survey(request, l, reference, candidates), written) {
				ready = false
			}
		}
	}
	return ready
}

func appendClauses(clauses []*modelv1.Value, filter *modelv1.Value) []*modelv1.Value {
	if filter.GetCall().GetFunction() != "and" {
		return append(clauses, filter)
	}
	for _, clause := range filter.GetCall().GetArguments() {
		clauses = appendClauses(clauses, clause)
	}
	return clauses
}

// filterRead is get_property or get_attribute in a node filter. What it reads of
// the candidate becomes a reference, which the resolver reads.
func (s *scope) filterRead(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	ofAttribute := call.GetCall().GetFunction() == "get_attribute"
	path, viaSelf := arguments, len(arguments) > 1 && arguments[0].GetText() == query.Self
	if viaSelf {
		path = path[1:]
	}
	if len(path) < 2 || path[0].GetText() != query.Target && path[0].GetText() != query.Capability {
		if ofAttribute {
			return s.ofRequirement(arguments).walk(call, arguments, attributes, s.attribute)
		}
		return s.ofRequirement(arguments).walk(call, arguments, properties, s.reader(call))
	}
	reference := &modelv1.Reference{Owner: path[0].GetText()}
	if path = path[1:]; len(path) > 2 && path[0].GetText() == query.Capability {
		reference.Capability, path = path[1].GetText(), path[2:]
	}
	if path[0].GetText() == query.Relationship && ofAttribute {
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "a node filter that follows a candidate's relationships to an attribute is not supported").
			Hintf("give the candidate an attribute that reads it")
		return nil
	}
	if path[0].GetText() == query.Relationship || call.GetCall().GetFunction() == availableAllocation {
		reference.Name = s.derive(call, reference, path)
	} else {
		reference.Name, reference.Path = path[0].GetText(), path[1:]
	}
	return value.At(value.Ref(reference), call.GetRange())
}

// filterOutput is get_operation_output in a node filter.
func (s *scope) filterOutput(call *modelv1.Value, arguments []*modelv1.Value) *modelv1.Value {
	if len(arguments) > 0 && arguments[0].GetText() == query.Target {
		s.diagnostics.Errorf(diag.Unsupported, call.GetRange(), "a node filter that reads the output of a candidate's operation is not supported").
			Hintf("map the output to an attribute, and read that")
		return nil
	}
	in := s.ofRequirement(arguments)
	return in.walk(call, arguments, interfaces, in.operationOutput)
}

// ofRequirement returns the scope of a path in a requirement assignment. SELF is
// the relationship if the path suits one, and else, as in TOSCA 1.x, its source.
func (s *scope) ofRequirement(path []*modelv1.Value) *scope {
	in := &scope{completer: s.completer, self: s.self}
	if len(path) > 1 && path[0].GetText() == query.Self {
		next := path[1].GetText()
		if next != query.Source && next != query.Target && s.self.definition(field{name: next}) == nil {
			in.self = s.self.source
		}
	}
	return in
}

func (c *completer) survey(request *resolutionv1.Requirement, l *entity, reference *modelv1.Reference, candidates []*entity) *survey {
	shape := l.shape()
	key := surveyKey{shape, request.GetTemplate(), request.GetTarget(), reference.GetOwner(), reference.GetCapability(), reference.GetName()}
	if s := c.surveys[key]; s != nil {
		return s
	}
	s := &survey{}
	s.subject, s.at = subject{kind: "each candidate's property", name: reference.GetName()}, l.requirement.GetNodeFilter().GetRange()
	s.attempt = func(t *task) {
		s.runTime = nil
		outcome := value.Null()
		fields := map[string][]field{} // by node type
		for _, e := range candidates {
			nodeType := e.template.GetType()
			if _, ok := fields[nodeType]; !ok {
				fields[nodeType] = c.fieldsRead(shape, nodeType, reference)
			}
			for _, f := range fields[nodeType] {
				if !slices.Contains(e.filtered, f) {
					e.filtered = append(e.filtered, f)
				}
				if v := c.read(e, f); v == nil {
					outcome = nil
				} else if !value.Known(v) || e.definition(f) == nil && e.hasAttribute(f) {
					s.runTime = append(s.runTime, f.of(e))
				}
			}
		}
		if s.unread = t.unfinished; !c.waiting() {
			c.finish(t, outcome)
		}
	}
	c.surveys[key] = s
	return s
}

// fieldsRead returns what a reference may read of a candidate of some type.
func (c *completer) fieldsRead(shape resolve.Shape, nodeType string, reference *modelv1.Reference) []field {
	var fields []field
	for _, bound := range shape.Capabilities(c.types, nodeType) {
		for _, capability := range resolve.Places(c.types, nodeType, bound, reference) {
			fields = append(fields, field{capability: capability, name: reference.GetName()})
		}
	}
	return fields
}

// surveyed reports whether a link has all that it needs of a survey.
func (c *completer) surveyed(l *entity, s *survey, clause *modelv1.Value) bool {
	if !slices.Contains(l.excused, s) && c.result(&s.task) == nil {
		return false
	}
	for _, property := range s.runTime {
		if property.owner != l.source {
			l.runTimeClause = clause
			break
		}
	}
	return true
}

// excuseSources is for when nothing more can run. A node is no candidate for its
// own requirement, so a link need not wait for a survey that lacks only its source.
func (c *completer) excuseSources() (excused bool) {
	for _, s := range c.surveys {
		blocker := s.blocker()
		if blocker == nil {
			continue
		}
		source := blocker.subject.owner
		if slices.ContainsFunc(s.awaited, func(t *task) bool { return !t.done && t.subject.owner != source }) {
			continue
		}
		if s.unfinished < s.unread {
			// The survey must first see the properties that have become ready.
			for _, t := range slices.Clone(s.awaited) {
				excused = c.release(&s.task, t) || excused
			}
			continue
		}
		for _, l := range source.outgoing {
			if c.release(l.binding, &s.task) {
				l.excused, excused = append(l.excused, s), true
			}
		}
	}
	return excused
}
