package normalize

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// copyNode returns a template laid over the one that it copies. Assignments are
// applied in order, so the copy's own come last.
func (n *normalizer) copyNode(own *syntax.Node) *syntax.Node {
	source := copySource(n, "node", n.nodes, own.Copy, func(t *syntax.Node) syntax.Name { return t.Copy })
	if source == nil {
		return own
	}
	merged := &syntax.Node{
		Name:         own.Name,
		Type:         cmp.Or(own.Type, source.Type),
		Description:  cmp.Or(own.Description, source.Description),
		Metadata:     own.Metadata,
		Directives:   own.Directives,
		Values:       copyValues(source.Values, own.Values),
		Capabilities: slices.Concat(source.Capabilities, own.Capabilities),
		Interfaces:   slices.Concat(source.Interfaces, own.Interfaces),
		Artifacts:    slices.Concat(source.Artifacts, own.Artifacts),
		NodeFilter:   cmp.Or(own.NodeFilter, source.NodeFilter),
		Count:        cmp.Or(own.Count, source.Count),
		Occurrences:  cmp.Or(own.Occurrences, source.Occurrences),
		Requirements: replace(source.Requirements, own.Requirements, func(r *syntax.Requirement) string { return r.Name.Text }),
	}
	if own.Metadata == nil {
		merged.Metadata = source.Metadata
	}
	if own.Directives == nil {
		merged.Directives = source.Directives
	}
	return merged
}

func (n *normalizer) copyRelationship(own *syntax.Relationship) *syntax.Relationship {
	source := copySource(n, "relationship", n.relationships, own.Copy, func(t *syntax.Relationship) syntax.Name { return t.Copy })
	if source == nil {
		return own
	}
	return &syntax.Relationship{
		Name:       own.Name,
		Type:       cmp.Or(own.Type, source.Type),
		Values:     copyValues(source.Values, own.Values),
		Interfaces: slices.Concat(source.Interfaces, own.Interfaces),
		StateWaits: cmp.Or(own.StateWaits, source.StateWaits),
	}
}

// copySource returns the template that name copies, or nil.
func copySource[T any](n *normalizer, what string, templates map[string]*T, name syntax.Name, copyOf func(*T) syntax.Name) *T {
	source := templates[name.Text]
	switch {
	case name.Text == "":
	case source == nil:
		n.diagnostics.Errorf(diag.InvalidCopy, name.Range, "there is no %s template %q to copy", what, name.Text).
			Suggest(name.Text, maps.Keys(templates))
	case copyOf(source).Given():
		// 1.3 sections 3.8.3.3 and 3.8.4.3.
		n.diagnostics.Errorf(diag.InvalidCopy, name.Range, "%s template %q is itself a copy, so it cannot be copied", what, name.Text).
			Relatedf(copyOf(source).Range, "it copies this one")
		return nil
	}
	return source
}

func copyValues(source, own syntax.Values) syntax.Values {
	name := func(a syntax.Assignment) string { return a.Name.Text }
	return syntax.Values{
		Properties: replace(source.Properties, own.Properties, name),
		Attributes: replace(source.Attributes, own.Attributes, name),
	}
}

// replace returns the items of source whose names own lacks, followed by own.
func replace[T any](source, own []T, name func(T) string) []T {
	replaced := make(map[string]bool, len(own))
	for _, item := range own {
		replaced[name(item)] = true
	}
	return append(slices.DeleteFunc(slices.Clone(source), func(item T) bool { return replaced[name(item)] }), own...)
}
