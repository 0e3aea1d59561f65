package link

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// applyMembers narrows the types that a group may hold, or a policy apply to (2.0 sections 16.1 and 16.3).
func (s Scope) applyMembers(t *modelv1.Type, d *syntax.Type) {
	if len(d.Members) == 0 {
		return
	}
	var nodeTypes, groupTypes []string
	for _, name := range d.Members {
		kind, list := syntax.NodeKind, &nodeTypes
		// Only 1.x lets a group type list group types (1.3 section 3.7.11.2).
		if !s.Knows(kind, name.Text) && s.Knows(syntax.GroupKind, name.Text) && (d.Kind == syntax.PolicyKind || s.names.File.Version1) {
			kind, list = syntax.GroupKind, &groupTypes
		}
		fullName := s.Resolve(kind, name)
		if !s.Admits(t, kind, fullName) {
			s.Slipf(diag.InvalidRefinement, name.Range, "%s %q does not derive from a type that %q allows", kind, fullName, d.Parent.Text)
		}
		*list = append(*list, fullName)
	}
	t.MemberNodeTypes, t.MemberGroupTypes = nodeTypes, groupTypes
}

// Admits reports whether a group type or a policy type allows a member or target of a type.
func (l *Linker) Admits(t *modelv1.Type, kind syntax.Kind, fullName string) bool {
	allowed := t.GetMemberNodeTypes()
	if kind == syntax.GroupKind {
		allowed = t.GetMemberGroupTypes()
	}
	return fullName == "" || len(t.GetMemberNodeTypes())+len(t.GetMemberGroupTypes()) == 0 ||
		slices.ContainsFunc(allowed, func(ancestor string) bool { return l.Derives(kind, fullName, ancestor) })
}

// Trigger is a trigger with the file that declares it. Most of its names mean
// something only in a topology, so it is linked for each policy that has it.
type Trigger struct {
	*syntax.Trigger
	Scope Scope
}

// Triggers returns those of a policy type, which may be nil, and then the added
// ones. It reports one that would replace another (2.0 section 16.3).
func (s Scope) Triggers(t *modelv1.Type, added []*syntax.Trigger) []Trigger {
	var all []Trigger
	first := map[string]syntax.Name{}
	add := func(from Scope, triggers []*syntax.Trigger) {
		for _, trigger := range triggers {
			if inherited, repeated := first[trigger.Name.Text]; repeated {
				s.diagnostics.Errorf(diag.InvalidRefinement, trigger.Name.Range, "trigger %q is inherited, and cannot be changed", inherited.Text).
					Relatedf(inherited.Range, "it is defined here")
				continue
			}
			first[trigger.Name.Text] = trigger.Name
			all = append(all, Trigger{trigger, from})
		}
	}
	for _, name := range slices.Backward(append([]string{t.GetName()}, t.GetAncestors()...)) {
		if d := s.set.Declaration(syntax.PolicyKind, name); d != nil {
			add(s.In(d.Scope), d.Triggers)
		}
	}
	add(s, added)
	return all
}
