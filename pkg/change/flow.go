package change

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// flow is the work that verdicts have left to do.
type flow struct {
	runs     []run
	news     []news
	unjudged []*subject
	readers  *readers
}

// run is the duties of a role, or with no role all that build a subject.
type run struct {
	subject *subject
	role    string
}

// news is that an attribute changes, or may.
type news struct {
	attribute topology.Attribute
	// path leads to the part that does.
	path []*modelv1.Value
	// values is what it changes from and to, if the models say so.
	values *shift
	doubt  *doubt
}

// doubt is an attribute that the run may set to another value, or to the same.
type doubt struct {
	attribute topology.Attribute
	// setter and role are the operation that may set it. There is none if it is dropped with its owner.
	setter *subject
	role   string
	// slight says that no output maps to it, though a script may set it by name.
	slight bool
}

// propagate judges readings, and follows each verdict to those whom it concerns, until none is left.
func (c *comparison) propagate() {
	f := &c.flow
	for len(f.runs)+len(f.news)+len(f.unjudged) > 0 {
		if f.readers == nil {
			f.readers = c.indexReaders()
		}
		for ; len(f.runs) > 0; f.runs = f.runs[1:] {
			c.follow(f.runs[0])
		}
		for ; len(f.news) > 0; f.news = f.news[1:] {
			c.spread(f.news[0])
		}
		for ; len(f.unjudged) > 0; f.unjudged = f.unjudged[1:] {
			c.judge(f.unjudged[0])
		}
	}
}

// shiftAttribute tells the readers of an attribute whose property or initial value has changed.
func (c *comparison) shiftAttribute(s *subject, attribute topology.Attribute) {
	old := attribute
	old.Owner = s.oldID()
	values := shift{c.before.Initial(old.Reference()), c.after.Initial(attribute.Reference())}
	// What an operation has set is kept, unless it only mirrors the model.
	stored := c.record.stored[old]
	mirrors := !value.IsNull(values.before) && !value.IsNull(values.after) && value.Equal(stored, values.before)
	if (stored == nil || mirrors) && !c.same(values.before, values.after) {
		c.flow.news = append(c.flow.news, news{attribute: attribute, values: &values})
	}
}

// follow finds the attributes that a run may set, and what is replaced with its subject.
func (c *comparison) follow(r run) {
	s, anew := r.subject, r.role == "" && !r.subject.stays()
	if anew && s.oldID() != "" {
		c.replaceDependants(s)
		for _, attribute := range c.flow.readers.ofOwner[s.id()] {
			if c.storedAs(attribute) != nil {
				c.doubt(nil, doubt{attribute: attribute})
			}
		}
	}
	for _, duty := range s.duties {
		if duty.Role == r.role || r.role == "" && builds(duty.Role) && (anew || !c.hasRun(s, duty)) {
			c.followOutputs(s, duty)
		}
	}
}

func (c *comparison) doubt(path []*modelv1.Value, d doubt) {
	c.flow.news = append(c.flow.news, news{attribute: d.attribute, path: path, doubt: &d})
}

// storedAs returns the run-time value that an attribute of the new model has now.
func (c *comparison) storedAs(attribute topology.Attribute) *modelv1.Value {
	if s := c.byID[attribute.Owner]; s != nil {
		attribute.Owner = s.oldID()
	}
	return c.record.stored[attribute]
}

func (c *comparison) followOutputs(s *subject, duty plan.Duty) {
	outputs := duty.Operation.GetOutputs()
	for _, name := range namesOf(nil, outputs) {
		c.doubt(nil, doubt{attribute: topology.Attribute{Owner: s.id(), Operation: duty.String(), Name: name}, setter: s, role: duty.Role})
		if to := outputs[name].GetMapping().GetReference(); to != nil {
			c.doubt(to.GetPath(), doubt{attribute: topology.AttributeOf(to), setter: s, role: duty.Role})
		}
	}
	if duty.IsBuiltIn() {
		return
	}
	for _, attribute := range c.flow.readers.ofOwner[s.id()] {
		if c.maySetByName(s, attribute) {
			c.doubt(nil, doubt{attribute: attribute, setter: s, role: duty.Role, slight: duty.Role != roleRead})
		}
	}
}

// maySetByName reports whether an attribute is one that a subject's scripts give in
// $TUTTI_OUTPUTS, as far as can be told: it has been set, and no output maps to it.
func (c *comparison) maySetByName(s *subject, attribute topology.Attribute) bool {
	isAddress := attribute.Name == "private_address" || attribute.Name == "public_address"
	return attribute.Capability == "" && attribute.Operation == "" && !c.flow.readers.mapped[attribute] &&
		c.storedAs(attribute) != nil && (!isAddress || !c.after.Is(s.node, normative.Compute) || topology.IsObserved(s.node))
}

// replaceDependants replaces what cannot outlast a node.
func (c *comparison) replaceDependants(s *subject) {
	// One that an earlier run deleted is half-way through being replaced.
	if !s.isNode() || s.kind != replaced && c.record.state(s.oldNode) != deleted {
		return
	}
	replace := func(id, role string) {
		if dependant := c.byID[id]; dependant != nil {
			c.replace(dependant, &modelv1.Cause{Subject: role + " " + s.id() + " is replaced", Range: dependant.at()})
		}
	}
	for id, role := range c.after.borneBy(s.id()) {
		replace(id, role)
	}
	for _, r := range c.after.Outgoing(s.id()) {
		replace(r.GetId(), "its source")
	}
	for _, r := range c.after.Incoming(s.id()) {
		replace(r.GetId(), "its target")
	}
}

// borneBy yields the nodes that exist only while another does, each with what that is to it.
func (s side) borneBy(id string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		types := s.Model().GetTypes().GetRelationship()
		for _, r := range s.Incoming(id) {
			if schema.Derives(types, r.GetType(), normative.HostedOn) && !yield(r.GetSource(), "its host") ||
				schema.Derives(types, r.GetType(), normative.BindsTo) && !yield(r.GetSource(), "its bound node") ||
				schema.Derives(types, r.GetType(), normative.CloudForwardsTo) && !yield(r.GetSource(), "its machine") {
				return
			}
		}
		for _, inner := range s.Node(id).GetSubstitute().GetNodes() {
			if !yield(inner, "the substituted node") {
				return
			}
		}
	}
}

// spread gives news to the operations that read an attribute, or another that is made from it.
func (c *comparison) spread(n news) {
	seen := map[topology.Attribute]bool{n.attribute: true}
	for queue := []topology.Attribute{n.attribute}; len(queue) > 0; queue = queue[1:] {
		for _, r := range c.flow.readers.of[queue[0]] {
			values, concerned := n.values, true
			if queue[0] == n.attribute {
				values, concerned = n.at(r.path)
			}
			switch {
			case !concerned:
			case r.subject != nil:
				if queue[0] != n.attribute {
					values = nil
				}
				c.tell(r, n, values)
			case !seen[r.derived] && (r.derived.Operation != "" || c.storedAs(r.derived) == nil):
				seen[r.derived], queue = true, append(queue, r.derived)
			}
		}
	}
}

// at returns how the part of the attribute at a path changes, and whether it may.
func (n news) at(path []*modelv1.Value) (*shift, bool) {
	if n.values == nil {
		return nil, plan.MayOverlap(path, n.path)
	}
	before, errBefore := value.Descend(n.values.before, path)
	after, errAfter := value.Descend(n.values.after, path)
	if errBefore != nil || errAfter != nil {
		return n.values, true
	}
	return &shift{before, after}, len(path) == 0 || !value.Equal(before, after)
}

func (c *comparison) tell(to reader, n news, values *shift) {
	if !to.subject.stays() || n.doubt.comesAfter(to) {
		return
	}
	r := reading{source: n.attribute.String(), doubt: n.doubt, cause: &modelv1.Cause{}}
	if values != nil {
		shown := *values
		if to.secret {
			shown.after = value.MarkSensitive(value.OrNull(shown.after))
		}
		r.cause, r.values, r.input = shown.cause("", nil), values.key(), to.input
	}
	what := n.attribute.String()
	if c.after.IsCall(n.attribute.Owner) {
		what = "the function " + c.after.Node(n.attribute.Owner).GetTemplate()
	}
	r.cause.Subject = fmt.Sprintf("%s, in input %q of %s", what, to.input, to.duty)
	c.read(to.subject, to.duty, r)
}

// comesAfter reports whether the setter is the reader itself or a later operation
// of its node. The reader then gets the value that it would in a deploy.
func (d *doubt) comesAfter(r reader) bool {
	if d == nil || d.setter == nil {
		return false
	}
	if d.setter == r.subject && d.role == r.duty.Role {
		return true
	}
	theirs := r.subject.lifecyclesOf(r.duty.Role)
	return phaseOf(d.role) > phaseOf(r.duty.Role) &&
		slices.ContainsFunc(d.setter.lifecyclesOf(d.role), func(id string) bool { return slices.Contains(theirs, id) })
}

// lifecyclesOf returns the nodes in whose lifecycles a subject's operation has a place.
func (s *subject) lifecyclesOf(role string) []string {
	switch {
	case phaseOf(role) >= phaseLink:
		return []string{s.link.GetSource(), s.link.GetTarget()}
	case role == "pre_configure_target", role == "post_configure_target":
		return []string{s.link.GetTarget()}
	default:
		return []string{cmp.Or(s.link.GetSource(), s.id())}
	}
}
