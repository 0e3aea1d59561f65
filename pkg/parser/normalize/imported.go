package normalize

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/check"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// substitutedTypes gives the node type that each file's topology can stand in for.
func substitutedTypes(set *namespace.Set, linker *link.Linker) map[*syntax.File]string {
	types := map[*syntax.File]string{}
	for _, names := range set.Scopes {
		if topology := names.File.Topology; topology != nil && topology.Substitution != nil {
			types[names.File] = linker.In(names).Resolve(syntax.NodeKind, topology.Substitution.NodeType)
		}
	}
	return types
}

// substitutes checks the topology of each imported file, and returns those that have substitution mappings.
func substitutes(set *namespace.Set, linker *link.Linker, calls *check.Checker, diagnostics *diag.List, substituted map[*syntax.File]string) []*modelv1.Template {
	var all []*modelv1.Template
	for _, names := range set.Scopes {
		topology := names.File.Topology
		if names == set.Entry || topology == nil {
			continue
		}
		t := normalizeFile(names, linker, calls, diagnostics, substituted)
		switch {
		case t.Substitution != nil:
			all = append(all, t)
		case len(t.Nodes) == 0 || topology.Substitution != nil:
		case slices.Contains(set.Others, names):
			diagnostics.Warnf(diag.UnusedTopology, topology.Range, "this topology is in Other-Definitions and has no substitution mappings, so it has no effect")
		default:
			diagnostics.Warnf(diag.UnusedTopology, topology.Range, "this topology is imported and has no substitution mappings, so it has no effect")
		}
	}
	return all
}

// isAbstract reports a node that is meant to be substituted without saying so. Before 1.3 that is any
// with no implementation (1.2 section 14.1), so it is taken to be one for which a substitute is imported.
func (n *normalizer) isAbstract(node *modelv1.NodeTemplate) bool {
	if !n.version1 || implementsAny(node.Interfaces) {
		return false
	}
	is := func(substituted string) bool {
		return substituted != "" && n.scope.Derives(syntax.NodeKind, node.Type, substituted)
	}
	// A substitute may hold a node of the very type that it stands in for, as ETSI's flavours do.
	return slices.ContainsFunc(n.importedTypes, is) && !is(n.ownType)
}
