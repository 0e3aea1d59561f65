package link

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

// targetCapability sets the capability that a requirement definition asks for:
// a capability type, or else the name of a capability of its node type (2.0 section 8.4).
func (s Scope) targetCapability(r, parent *modelv1.RequirementDefinition, name syntax.Name) {
	r.CapabilityName, r.CapabilityType = parent.GetCapabilityName(), parent.GetCapabilityType()
	if !name.Given() || name.Text == r.CapabilityName {
		return
	}
	if r.CapabilityName != "" {
		s.Slipf(diag.InvalidRefinement, name.Range, "requirement %q names the capability %q, and a refinement cannot change that", r.Name, r.CapabilityName).
			Relatedf(parent.GetRange(), "the refined definition is here")
		r.CapabilityName = ""
	}
	if !s.Knows(syntax.CapabilityKind, name.Text) {
		if named, ok := s.capabilityTypes(r.NodeType)[name.Text]; ok {
			if s.names.File.Version1 {
				s.diagnostics.Warnf(diag.Nonstandard, name.Range, "%q is the name of a capability, not its type", name.Text).Hintf("write %q", named)
			}
			if !s.Derives(syntax.CapabilityKind, named, r.CapabilityType) {
				s.Slipf(diag.InvalidRefinement, name.Range, "capability type %q does not derive from %q, which it refines", named, r.CapabilityType).
					Relatedf(parent.GetRange(), "the refined definition is here")
			}
			r.CapabilityName, r.CapabilityType = name.Text, named
			return
		}
	}
	r.CapabilityType = s.narrow(syntax.CapabilityKind, r.CapabilityType, name, parent.GetRange(), s.Slipf)
}

// checkOffered warns of a node type that has no capability to fulfil the requirement,
// which then only a type derived from it can (2.0 section 8.4.1).
func (s Scope) checkOffered(r *modelv1.RequirementDefinition, node syntax.Name) {
	if s.names.File.Version1 || !node.Given() || r.NodeType == "" || r.CapabilityType == "" {
		return
	}
	for _, offered := range s.capabilityTypes(r.NodeType) {
		if s.Derives(syntax.CapabilityKind, offered, r.CapabilityType) {
			return
		}
	}
	s.diagnostics.Warnf(diag.Nonstandard, node.Range, "node type %q has no capability of type %q", r.NodeType, r.CapabilityType)
}

// capabilityTypes returns the type of each capability of a node type. It reads
// declarations, since the node type may be the one that is being flattened.
func (l *Linker) capabilityTypes(nodeType string) map[string]string {
	types := map[string]string{}
	for d := l.set.Declaration(syntax.NodeKind, nodeType); d != nil; d = l.lineage(d).parent {
		for _, part := range slices.Concat(d.Restatements, []*namespace.Declaration{d}) {
			for _, c := range part.Capabilities {
				if _, refined := types[c.Name.Text]; refined || !c.Type.Given() {
					continue
				}
				types[c.Name.Text] = ""
				if t := part.Scope.Lookup(syntax.CapabilityKind, c.Type.Text); t != nil && !l.lineage(t).broken {
					types[c.Name.Text] = t.FullName
				}
			}
		}
	}
	return types
}
