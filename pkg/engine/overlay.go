package engine

import (
	"cmp"
	"maps"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// identified is a node, a relationship or a call.
type identified interface{ GetId() string }

func has(g *topology.Graph, id string) bool { return g.Node(id) != nil || g.Relationship(id) != nil }

// overlay returns base with the nodes, relationships and calls of over in place of
// its own or beside them, and without the absent ones. Neither is changed.
func overlay(base, over *modelv1.Model, absent map[string]bool) *modelv1.Model {
	model := messages.Shallow(base)
	var more bool
	if model.Nodes, more = overlayParts(base.GetNodes(), over.GetNodes(), absent); more {
		slices.SortStableFunc(model.Nodes, func(a, b *modelv1.Node) int {
			return cmp.Or(cmp.Compare(a.GetTemplate(), b.GetTemplate()), cmp.Compare(a.GetIndex(), b.GetIndex()))
		})
	}
	if model.Relationships, more = overlayParts(base.GetRelationships(), over.GetRelationships(), absent); more {
		place := make(map[string]int, len(model.GetNodes()))
		for i, node := range model.GetNodes() {
			place[node.GetId()] = i
		}
		slices.SortStableFunc(model.Relationships, func(a, b *modelv1.Relationship) int {
			return cmp.Compare(place[a.GetSource()], place[b.GetSource()])
		})
	}
	model.Calls, _ = overlayParts(base.GetCalls(), over.GetCalls(), absent)
	return model
}

// overlayParts also reports whether it has appended any.
func overlayParts[P identified](base, over []P, absent map[string]bool) (parts []P, more bool) {
	unplaced := byID(over)
	parts = make([]P, 0, len(base)+len(over))
	for _, part := range base {
		if other, ok := unplaced[part.GetId()]; ok {
			parts = append(parts, other)
			delete(unplaced, part.GetId())
		} else if !absent[part.GetId()] {
			parts = append(parts, part)
		}
	}
	for _, part := range over {
		if _, ok := unplaced[part.GetId()]; ok {
			parts = append(parts, part)
		}
	}
	return parts, len(unplaced) > 0
}

func byID[P identified](parts []P) map[string]P {
	index := make(map[string]P, len(parts))
	for _, part := range parts {
		index[part.GetId()] = part
	}
	return index
}

// keepNames gives a model the types and repositories that only a former one has.
func keepNames(model, former *modelv1.Model) {
	model.Types = combineTypes(former.GetTypes(), model.GetTypes(), union)
	model.Repositories = union(former.GetRepositories(), model.GetRepositories())
}

func combineTypes(a, b *modelv1.Types, combine func(a, b map[string]*modelv1.Type) map[string]*modelv1.Type) *modelv1.Types {
	return &modelv1.Types{
		Data: combine(a.GetData(), b.GetData()), Artifact: combine(a.GetArtifact(), b.GetArtifact()),
		Capability: combine(a.GetCapability(), b.GetCapability()), Interface: combine(a.GetInterface(), b.GetInterface()),
		Relationship: combine(a.GetRelationship(), b.GetRelationship()), Node: combine(a.GetNode(), b.GetNode()),
		Group: combine(a.GetGroup(), b.GetGroup()), Policy: combine(a.GetPolicy(), b.GetPolicy()),
		Function: combine(a.GetFunction(), b.GetFunction()),
	}
}

// union returns a new map, in which over prevails.
func union[V any](base, over map[string]V) map[string]V {
	all := make(map[string]V, len(base)+len(over))
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}
