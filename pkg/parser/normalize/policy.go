package normalize

import (
	"maps"
	"strconv"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/trigger"
)

func (m *manager) addPolicies(declared []*syntax.Policy) {
	first := map[string]*syntax.Policy{}
	for _, d := range declared {
		if other := first[d.Name.Text]; other != nil {
			m.diagnostics.Warnf(diag.DuplicateName, d.Name.Range, "there is another policy %q, and both apply", d.Name.Text).
				Relatedf(other.Name.Range, "it is here")
		} else {
			first[d.Name.Text] = d
		}
		m.template.Policies = append(m.template.Policies, m.policy(d))
	}
}

func (m *manager) policy(d *syntax.Policy) *modelv1.Policy {
	t := m.scope.Type(syntax.PolicyKind, m.scope.Resolve(syntax.PolicyKind, d.Type))
	p := &modelv1.Policy{
		Name: d.Name.Text, Range: d.Name.Range, Description: d.Description, Metadata: d.Metadata, Type: t.GetName(),
		Properties: m.properties("policy", d.Name, d.Description, t, d.Properties),
	}
	for _, name := range d.Targets {
		switch node, g := m.lookup(name); {
		case node != nil:
			m.checkAdmitted(t, name, syntax.NodeKind, node.Type)
			p.Targets = append(p.Targets, node.Name)
		case g != nil:
			m.checkGroupAdmitted(t, name, g)
			p.Targets, p.Groups = append(p.Targets, g.Members...), append(p.Groups, g.Name)
		}
	}
	p.Targets, p.Groups = distinct(p.Targets), distinct(p.Groups)
	if triggers := m.scope.Triggers(t, d.Triggers); len(triggers) > 0 {
		targets := m.subjects(p.Targets)
		for _, linked := range triggers {
			p.Triggers = append(p.Triggers, m.trigger(linked, targets))
		}
	}
	return p
}

func (m *manager) trigger(d link.Trigger, targets []subject) *modelv1.Trigger {
	t := &modelv1.Trigger{
		Name: d.Name.Text, Range: d.Name.Range, Description: d.Description, Event: d.Event.Text,
		StartTime: d.Start, EndTime: d.End, Condition: d.Condition.Test, Evaluations: d.Evaluations, Method: d.Method,
	}
	if d.Period != nil {
		t.Period = d.Scope.Conform(d.Period, normative.Time, "the period of trigger "+strconv.Quote(t.Name))
	}
	if why := trigger.Unusable(t); why != "" {
		m.diagnostics.Warnf(diag.Unsupported, t.Range, "trigger %q never fires: %s", t.Name, why)
	}
	watched, single := targets, len(targets) == 1
	if d.Filter != nil {
		var node []subject
		t.TargetFilter, node = m.filterNode(d.Scope, d.Filter.Node)
		watched = m.follow(d.Scope, t.TargetFilter, d.Filter, node)
		single = t.TargetFilter.Node != "" && t.TargetFilter.Requirement == "" && t.TargetFilter.Capability == ""
		if len(targets) == 0 {
			targets = node
		}
	}
	if !single {
		// The event may come from only some of them, or from a derived type.
		checkAssertions(d.Condition, watched, m.diagnostics.Warnf)
	}
	t.Action = m.activities(site{scope: d.Scope, subjects: targets, trigger: true}, d.Action)
	return t
}

// filterNode starts an event filter, and returns with it the node template or type that it names, if any.
func (m *manager) filterNode(scope link.Scope, name syntax.Name) (*modelv1.EventFilter, []subject) {
	switch {
	case m.templates[name.Text] != nil:
		return &modelv1.EventFilter{Node: name.Text}, m.subjects([]string{name.Text})
	case scope.Knows(syntax.NodeKind, name.Text):
		fullName := scope.Resolve(syntax.NodeKind, name)
		return &modelv1.EventFilter{NodeType: fullName}, m.typeSubject(syntax.NodeKind, fullName)
	case name.Text != "" && !scope.Incomplete():
		m.diagnostics.Errorf(diag.UnknownNode, name.Range, "there is no node template or node type %q", name.Text).
			Suggest(name.Text, scope.Names(syntax.NodeKind)).Suggest(name.Text, maps.Keys(m.templates))
	}
	return &modelv1.EventFilter{}, nil
}

// follow completes an event filter, and returns where it leads from its node, if that can be told.
func (m *manager) follow(scope link.Scope, f *modelv1.EventFilter, d *syntax.EventFilter, at []subject) []subject {
	f.Requirement, f.Capability = d.Requirement.Text, d.Capability.Text
	if f.Requirement != "" && len(at) > 0 {
		requirementOf(at[0].of, d.Requirement, m.diagnostics.Errorf)
		at = nil
		for _, r := range m.templates[f.Node].GetRequirements() {
			if r.Name == f.Requirement && m.templates[r.Target] != nil {
				at = m.subjects([]string{r.Target})
			}
		}
	}
	switch {
	case f.Capability == "":
		return at
	case len(at) > 0 && at[0].of.Capabilities[f.Capability] != nil:
		return m.typeSubject(syntax.CapabilityKind, at[0].of.Capabilities[f.Capability].Type)
	case scope.Knows(syntax.CapabilityKind, f.Capability):
		f.Capability = scope.Resolve(syntax.CapabilityKind, d.Capability)
		return m.typeSubject(syntax.CapabilityKind, f.Capability)
	case len(at) > 0:
		m.diagnostics.Errorf(diag.UnknownCapability, d.Capability.Range, "%s has no capability %q", at[0].name, f.Capability).
			Suggest(f.Capability, maps.Keys(at[0].of.Capabilities))
	}
	return nil
}
