package change

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	untouched = modelv1.ChangeKind_CHANGE_KIND_UNSPECIFIED
	added     = modelv1.ChangeKind_CHANGE_KIND_ADDED
	changed   = modelv1.ChangeKind_CHANGE_KIND_CHANGED
	replaced  = modelv1.ChangeKind_CHANGE_KIND_REPLACED
	removed   = modelv1.ChangeKind_CHANGE_KIND_REMOVED
	finished  = modelv1.ChangeKind_CHANGE_KIND_FINISHED
)

// subject is a node or a relationship, as it stands and as it is to be.
type subject struct {
	oldNode, node *modelv1.Node
	oldLink, link *modelv1.Relationship
	// duties are those of the new model.
	duties  []plan.Duty
	kind    modelv1.ChangeKind
	healing bool
	// findings is nil for the many subjects in which nothing differs.
	*findings
}

// findings is what is known to differ in a subject, and what is to run for it.
type findings struct {
	causes []*modelv1.Cause
	said   map[[2]string]bool
	reruns []*rerun
	// unjudged has the readings that came since the last verdict.
	unjudged []reading
	// values has its changed properties and attributes, and sources counts the properties by key.
	values  []namedShift
	sources map[string]int
	// read has the keys of the changed values that its operations read, and the queries that they read them by.
	read map[string]bool
}

// rerun is an operation that is to run on a subject that stays.
type rerun struct {
	role   string
	always bool
	// ifChanged has the attributes that it depends on otherwise.
	ifChanged []topology.Attribute
	listed    map[topology.Attribute]bool
}

func (s *subject) isNode() bool { return s.node != nil || s.oldNode != nil }

func (s *subject) id() string { return cmp.Or(s.node.GetId(), s.link.GetId(), s.oldID()) }

func (s *subject) oldID() string { return cmp.Or(s.oldNode.GetId(), s.oldLink.GetId()) }

func (s *subject) at() *modelv1.Range { return cmp.Or(s.node.GetRange(), s.link.GetRange()) }

// stays reports whether what stands of it is kept, as far as is known yet.
func (s *subject) stays() bool { return s.kind == untouched || s.kind == changed || s.kind == finished }

func (s *subject) has(role string) bool {
	return slices.ContainsFunc(s.duties, func(d plan.Duty) bool { return d.Role == role })
}

// found returns its findings, to be added to.
func (s *subject) found() *findings {
	if s.findings == nil {
		s.findings = &findings{said: map[[2]string]bool{}, sources: map[string]int{}, read: map[string]bool{}}
	}
	return s.findings
}

// explain gives a reason for the verdict, once.
func (s *subject) explain(cause *modelv1.Cause) {
	s.kind = cmp.Or(s.kind, changed)
	f := s.found()
	if key := [2]string{cause.GetSubject(), cause.GetEffect()}; !f.said[key] {
		f.said[key], f.causes = true, append(f.causes, cause)
	}
}

// because is explain for a reason that has nothing to compare.
func (s *subject) because(reason string) { s.explain(&modelv1.Cause{Subject: reason, Range: s.at()}) }

// isOwn reports whether Tutti makes a node, and so would delete it.
func isOwn(node *modelv1.Node) bool {
	return node != nil && node.GetOrigin() == nil && node.GetSubstitute() == nil && !topology.IsObserved(node)
}

// changesOf returns the verdict on a subject. A relationship that is replaced under another id has two.
func (c *comparison) changesOf(s *subject) []*modelv1.Change {
	c.explainUnread(s)
	moved := s.oldID() != "" && s.oldID() != s.id()
	if moved && s.stays() {
		s.explain(&modelv1.Cause{Subject: "its id", Before: s.oldID(), After: s.id(), Effect: runsNothing, Range: s.at()})
	}
	if s.kind == untouched {
		return nil
	}
	change := &modelv1.Change{Id: s.id(), Kind: s.kind, Causes: s.found().causes}
	switch {
	case s.kind == added:
	case s.stays():
		if change.Reruns = s.listReruns(); moved {
			change.Was = s.oldID()
		}
	case moved:
		change.Kind = added
		return []*modelv1.Change{{Id: s.oldID(), Kind: removed, Causes: s.causes, Healing: s.healing}, change}
	default:
		change.Healing, change.Destructive = s.healing, isOwn(s.oldNode)
	}
	return []*modelv1.Change{change}
}

// listReruns returns them in the order of the lifecycle.
func (s *subject) listReruns() []*modelv1.Rerun {
	var reruns []*modelv1.Rerun
	slices.SortFunc(s.reruns, func(a, b *rerun) int {
		return cmp.Or(cmp.Compare(phaseOf(a.role), phaseOf(b.role)), cmp.Compare(a.role, b.role))
	})
	for _, r := range s.reruns {
		listed := &modelv1.Rerun{Owner: s.id(), Operation: r.role}
		for _, attribute := range r.ifChanged {
			if !r.always {
				listed.IfChanged = append(listed.IfChanged, attribute.Reference())
			}
		}
		reruns = append(reruns, listed)
	}
	return reruns
}

// explainUnread reports the changed properties and attributes that no reading accounts for.
func (c *comparison) explainUnread(s *subject) {
	if s.findings == nil || !s.stays() {
		return
	}
	for _, v := range s.values {
		if !s.read[v.key()] && (v.query == "" || !s.read[v.query]) {
			cause := v.cause(v.name, s.at())
			if cause.Effect = "none of its own operations reads it"; s.node.GetOrigin() != nil {
				cause.Effect = "the inventory has changed"
			}
			s.explain(cause)
		}
	}
}

// shift is a value before and after. Either is nil where there was or is none.
type shift struct{ before, after *modelv1.Value }

// key is the same for two shifts from one value to one other.
func (s shift) key() string { return value.Key(s.before) + ">" + value.Key(s.after) }

// cause shows both values, or neither if one is a secret: the other is likely to be one too.
func (s shift) cause(subject string, fallback *modelv1.Range) *modelv1.Cause {
	secret := value.Sensitive(s.before) || value.Sensitive(s.after)
	show := func(v *modelv1.Value) string {
		if secret && !value.IsNull(v) {
			v = value.MarkSensitive(v)
		}
		return value.Describe(v)
	}
	return &modelv1.Cause{Subject: subject, Before: show(s.before), After: show(s.after), Range: cmp.Or(s.after.GetRange(), fallback)}
}

// namedShift is a shift of the value with a name.
type namedShift struct {
	name string
	// query is how its owner asks for it, if it is a property of a node or a relationship.
	query string
	shift
}
