package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	resolutionv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/resolution/v1"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// Shape is the part of a requirement that types alone decide. Many requirements
// have the same shape, so work on it is shared.
type Shape struct {
	sourceType, nodeType, capabilityType, capabilityName, relationshipType string
	nodeOnly                                                               bool
}

// ShapeOf returns the shape of a requirement whose source has a type.
func ShapeOf(r *resolutionv1.Requirement, sourceType string) Shape {
	return Shape{sourceType, r.GetNodeType(), r.GetCapabilityType(), r.GetCapabilityName(), r.GetRelationshipType(), r.GetNodeOnly()}
}

// Capabilities returns those of a node type that suit the shape, the best first.
func (s Shape) Capabilities(types *modelv1.Types, nodeType string) []string {
	return s.fit(types, nodeType).capabilities
}

// Objection says why no node of a type can suit the shape, and is empty if one can.
func (s Shape) Objection(types *modelv1.Types, nodeType string) string {
	if f := s.fit(types, nodeType); len(f.capabilities) == 0 {
		return f.objection
	}
	return ""
}

// nearness ranks how far a candidate got before it was ruled out.
type nearness int

const (
	wrongNodeType nearness = iota
	noCapability
	notAccepted
	withheld
	isSource
	filteredOut
	tooSmall
	drained
	inGroup
	noRoomForLinks
	noRoom
	outranked
)

// fit is how a node type suits a shape: by some capabilities, or why by none.
type fit struct {
	capabilities []string
	nearness     nearness
	objection    string
}

func (s Shape) fit(types *modelv1.Types, nodeType string) fit {
	if s.nodeType != "" && !schema.Derives(types.GetNode(), nodeType, s.nodeType) {
		return fit{nearness: wrongNodeType, objection: fmt.Sprintf("its type is %s, not %s", nodeType, s.nodeType)}
	}
	if s.nodeOnly {
		return fit{capabilities: []string{""}}
	}
	definitions := types.GetNode()[nodeType].GetCapabilities()
	f := fit{nearness: noCapability, objection: "it has no " + s.capability()}
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		d := definitions[name]
		if s.capabilityName != "" && name != s.capabilityName ||
			s.capabilityType != "" && !schema.Derives(types.GetCapability(), d.GetType(), s.capabilityType) {
			continue
		}
		if objection := s.objection(types, nodeType, name, d); objection == "" {
			f.capabilities = append(f.capabilities, name)
		} else if f.nearness < notAccepted {
			f.nearness, f.objection = notAccepted, objection
		}
	}
	// The fewer a capability's ancestors, the nearer it is to the type asked for.
	depth := func(name string) int { return len(types.GetCapability()[definitions[name].GetType()].GetAncestors()) }
	slices.SortStableFunc(f.capabilities, func(a, b string) int { return cmp.Compare(depth(a), depth(b)) })
	return f
}

// objection checks the lists of valid types, and is empty if they all agree.
func (s Shape) objection(types *modelv1.Types, nodeType, name string, d *modelv1.CapabilityDefinition) string {
	capability, relationship := types.GetCapability()[d.GetType()], types.GetRelationship()[s.relationshipType]
	own, link := fmt.Sprintf("its capability %q", name), "relationship "+s.relationshipType
	for _, rule := range []struct {
		who, what string
		valid     []string
		family    map[string]*modelv1.Type
		actual    string
	}{
		{own, "sources", d.GetValidSourceNodeTypes(), types.GetNode(), s.sourceType},
		{own, "sources", capability.GetValidSourceNodeTypes(), types.GetNode(), s.sourceType},
		{own, "relationships", d.GetValidRelationshipTypes(), types.GetRelationship(), s.relationshipType},
		{own, "relationships", capability.GetValidRelationshipTypes(), types.GetRelationship(), s.relationshipType},
		{link, "capabilities", relationship.GetValidCapabilityTypes(), types.GetCapability(), d.GetType()},
		{link, "targets", relationship.GetValidTargetNodeTypes(), types.GetNode(), nodeType},
		{link, "sources", relationship.GetValidSourceNodeTypes(), types.GetNode(), s.sourceType},
	} {
		allows := func(valid string) bool { return schema.Derives(rule.family, rule.actual, valid) }
		if len(rule.valid) > 0 && rule.actual != "" && !slices.ContainsFunc(rule.valid, allows) {
			return fmt.Sprintf("%s accepts only %s of type %s, not %s", rule.who, rule.what, strings.Join(rule.valid, " or "), rule.actual)
		}
	}
	return ""
}

func (s Shape) capability() string {
	described := "capability"
	if s.capabilityName != "" {
		described += fmt.Sprintf(" %q", s.capabilityName)
	}
	if s.capabilityType != "" {
		described += " of type " + s.capabilityType
	}
	return described
}

// String says what the shape asks for.
func (s Shape) String() string {
	switch {
	case s.nodeOnly && s.nodeType == "":
		return "a node"
	case s.nodeOnly:
		return "a node of type " + s.nodeType
	case s.nodeType == "":
		return "a node with a " + s.capability()
	}
	return fmt.Sprintf("a node of type %s with a %s", s.nodeType, s.capability())
}
