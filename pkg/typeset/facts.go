package typeset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// facts is what a type means, by what a message calls each part of it.
//
// It leaves out what only describes the type, and also operations, artifacts and
// processors: each template carries its own, with paths in its own package.
// Defaults count, since values are still filled in after the types are merged.
type facts map[string]fact

type fact struct {
	// key is equal where the meaning is. It is empty for a fact that is absent.
	key  string
	text string
	at   *modelv1.Range
	// depth is greater than that of any fact that could explain why this one differs.
	depth     int
	sensitive bool
}

func (f fact) shown() string { return cmp.Or(f.text, "absent") }

// part is a definition within a type, or the type itself.
type part struct {
	facts     facts
	name      string
	at        *modelv1.Range
	depth     int
	sensitive bool
}

func factsOf(t *modelv1.Type) facts {
	p := part{facts: facts{}, at: t.GetRange()}
	p.names("derived_from", t.GetAncestors()[:min(1, len(t.GetAncestors()))]...)
	// A parent that differs explains all that is inherited.
	p.depth++
	p.definitions(t.GetProperties(), t.GetAttributes())
	p.schema(t.GetSchema())
	p.names("valid_source_node_types", t.GetValidSourceNodeTypes()...)
	p.names("valid_target_node_types", t.GetValidTargetNodeTypes()...)
	p.names("valid_capability_types", t.GetValidCapabilityTypes()...)
	p.names("valid_relationship_types", t.GetValidRelationshipTypes()...)
	p.names("the list of member types", slices.Concat(t.GetMemberNodeTypes(), t.GetMemberGroupTypes())...)
	p.names("file_ext", t.GetFileExtensions()...)
	p.stateWaits(t.GetStateWaits())
	for unit, multiplier := range t.GetUnits().GetMultipliers() {
		p.text("unit "+strconv.Quote(unit), fmt.Sprint(multiplier, " ", t.GetUnits().GetCanonical()))
	}
	for name, i := range t.GetInterfaces() {
		p.enter("interface "+strconv.Quote(name), i.GetRange()).names("the type", i.GetType())
	}
	for name, c := range t.GetCapabilities() {
		p.enter("capability "+strconv.Quote(name), c.GetRange()).capability(c)
	}
	for _, r := range t.GetRequirements() {
		p.enter("requirement "+strconv.Quote(r.GetName()), r.GetRange()).requirement(r)
	}
	for i, s := range t.GetSignatures() {
		p.enter(fmt.Sprint("signature ", i+1), s.GetRange()).signature(s)
	}
	return p.facts
}

func (p part) subject(name string) string {
	if p.name == "" {
		return name
	}
	return name + " of " + p.name
}

func (p part) set(name, key, text string) {
	p.facts[p.subject(name)] = fact{key: key, text: text, at: p.at, depth: p.depth, sensitive: p.sensitive}
}

func (p part) text(name, text string) { p.set(name, text, text) }

func (p part) enter(name string, at *modelv1.Range) part {
	p.at = cmp.Or(at, p.at)
	p.text(name, "defined")
	p.name, p.depth = p.subject(name), p.depth+1
	return p
}

// names records a set, in which order does not count.
func (p part) names(name string, members ...string) {
	var quoted []string
	for _, member := range members {
		if member != "" {
			quoted = append(quoted, strconv.Quote(member))
		}
	}
	slices.Sort(quoted)
	p.text(name, strings.Join(slices.Compact(quoted), ", "))
}

func (p part) value(name string, v *modelv1.Value) {
	switch {
	case v == nil:
	case p.sensitive || !value.Known(v):
		p.set(name, value.Key(v), "given")
	default:
		p.set(name, value.Key(v), value.Describe(v))
	}
}

func (p part) bounds(name string, b *modelv1.Bounds) {
	switch {
	case b == nil:
	case b.Max == nil:
		p.text(name, fmt.Sprintf("[%d, UNBOUNDED]", b.GetMin()))
	default:
		p.text(name, fmt.Sprintf("[%d, %d]", b.GetMin(), b.GetMax()))
	}
}

func (p part) definitions(properties, attributes map[string]*modelv1.Definition) {
	for name, d := range properties {
		p.enter("property "+strconv.Quote(name), d.GetRange()).definition(d)
	}
	for name, d := range attributes {
		p.enter("attribute "+strconv.Quote(name), d.GetRange()).definition(d)
	}
}

func (p part) definition(d *modelv1.Definition) {
	p.sensitive = d.GetSensitive()
	p.schema(d.GetSchema())
	p.text("the required flag", strconv.FormatBool(d.GetRequired()))
	p.text("the sensitive flag", strconv.FormatBool(d.GetSensitive()))
	// A type that differs explains a default that does.
	p.depth++
	p.value("the default", d.GetDefault())
	p.value("the fixed value", d.GetValue())
}

func (p part) schema(s *modelv1.Schema) {
	p.names("the type", s.GetType())
	if s.GetKey() != nil {
		p.enter("the key schema", nil).schema(s.GetKey())
	}
	if s.GetEntry() != nil {
		p.enter("the entry schema", nil).schema(s.GetEntry())
	}
	var clauses []string
	for _, clause := range slices.Concat(s.GetValidations(), s.GetExternal()) {
		clauses = append(clauses, value.Key(clause))
	}
	if len(clauses) > 0 {
		slices.Sort(clauses)
		p.set("the validation", strings.Join(slices.Compact(clauses), ","), "given")
	}
}

func (p part) capability(c *modelv1.CapabilityDefinition) {
	p.names("the type", c.GetType())
	p.names("valid_source_node_types", c.GetValidSourceNodeTypes()...)
	p.names("valid_relationship_types", c.GetValidRelationshipTypes()...)
	// Every grammar allows any number by default, but only 1.x spells that with a lower bound of 1.
	if occurrences := c.GetOccurrences(); occurrences != nil && occurrences.Max != nil {
		p.bounds("occurrences", occurrences)
	}
	p.depth++
	p.definitions(c.GetProperties(), c.GetAttributes())
}

func (p part) requirement(r *modelv1.RequirementDefinition) {
	p.names("the capability", r.GetCapabilityType(), r.GetCapabilityName())
	p.names("the node type", r.GetNodeType())
	p.names("the relationship type", r.GetRelationshipType())
	p.bounds("the count", r.GetCount())
	p.value("the node filter", r.GetNodeFilter())
	p.depth++
	p.definitions(r.GetRelationshipProperties(), r.GetRelationshipAttributes())
}

func (p part) signature(s *modelv1.Signature) {
	for i, argument := range s.GetArguments() {
		p.enter(fmt.Sprint("argument ", i+1), nil).schema(argument)
	}
	for i, argument := range s.GetOptionalArguments() {
		p.enter(fmt.Sprint("optional argument ", i+1), nil).schema(argument)
	}
	p.text("the variadic flag", strconv.FormatBool(s.GetVariadic()))
	p.enter("the result", nil).schema(s.GetResult())
}

func (p part) stateWaits(waits *modelv1.StateWaits) {
	if waits == nil {
		return
	}
	var rules []string
	for _, w := range waits.GetWaits() {
		rules = append(rules, fmt.Sprint(w.GetNode(), w.GetReaches(), w.GetWaitOther()))
	}
	slices.Sort(rules)
	p.set("state_wait", fmt.Sprint(rules), "given")
}
