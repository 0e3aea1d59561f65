// Package topology indexes an instance model, so that each question about its
// graph takes constant time.
package topology

import (
	"cmp"
	"strings"
	"sync"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/schema"
)

// Graph is a read-only index over a model. Lookups give nil for what the model
// does not have. The slices are in the model's order, and must not be changed.
type Graph struct {
	model *modelv1.Model
	// Each index is made on first need: most who restore a deployment ask little of it.
	nodes         func() map[string]*vertex
	relationships func() map[string]*modelv1.Relationship
	instances     func() map[string][]*modelv1.Node
}

type vertex struct {
	node, host         *modelv1.Node
	outgoing, incoming []*modelv1.Relationship
	call               bool
}

// New indexes a model.
func New(model *modelv1.Model) *Graph {
	g := &Graph{model: model}
	g.nodes, g.relationships, g.instances = sync.OnceValue(g.indexNodes), sync.OnceValue(g.indexRelationships), sync.OnceValue(g.indexInstances)
	return g
}

func (g *Graph) indexNodes() map[string]*vertex {
	vertices := make([]vertex, len(g.model.GetNodes()))
	nodes := make(map[string]*vertex, len(vertices))
	for i, node := range g.model.GetNodes() {
		vertices[i].node = node
		nodes[node.GetId()] = &vertices[i]
	}
	for _, r := range g.model.GetRelationships() {
		source, target := vertexIn(nodes, r.GetSource()), vertexIn(nodes, r.GetTarget())
		source.outgoing = append(source.outgoing, r)
		target.incoming = append(target.incoming, r)
		if source.host == nil && schema.Derives(g.model.GetTypes().GetRelationship(), r.GetType(), normative.HostedOn) {
			source.host = target.node
		}
	}
	g.addCalls(nodes)
	return nodes
}

func (g *Graph) indexRelationships() map[string]*modelv1.Relationship {
	relationships := make(map[string]*modelv1.Relationship, len(g.model.GetRelationships()))
	for _, r := range g.model.GetRelationships() {
		relationships[r.GetId()] = r
	}
	return relationships
}

func (g *Graph) indexInstances() map[string][]*modelv1.Node {
	instances := make(map[string][]*modelv1.Node, len(g.model.GetNodes()))
	for _, node := range g.model.GetNodes() {
		instances[node.GetTemplate()] = append(instances[node.GetTemplate()], node)
	}
	return instances
}

func (g *Graph) vertex(id string) *vertex { return vertexIn(g.nodes(), id) }

func vertexIn(nodes map[string]*vertex, id string) *vertex {
	if v, ok := nodes[id]; ok {
		return v
	}
	return &vertex{}
}

// Model returns the model that the graph indexes.
func (g *Graph) Model() *modelv1.Model { return g.model }

// Node returns the node with an id.
func (g *Graph) Node(id string) *modelv1.Node { return g.vertex(id).node }

// Relationship returns the relationship with an id.
func (g *Graph) Relationship(id string) *modelv1.Relationship { return g.relationships()[id] }

// Instances returns the nodes made from a node template.
func (g *Graph) Instances(template string) []*modelv1.Node { return g.instances()[template] }

// LocalName returns the name that a node's template has in its own file.
func LocalName(node *modelv1.Node) string {
	return strings.TrimPrefix(node.GetTemplate(), Scope(node))
}

// Scope returns what the model puts before the names that a node's own file gives.
func Scope(node *modelv1.Node) string {
	if scope := cmp.Or(node.GetInside(), node.GetSubtopology()); scope != "" {
		return scope + "/"
	}
	return ""
}

// Outgoing returns the relationships whose source is the node with an id.
func (g *Graph) Outgoing(id string) []*modelv1.Relationship { return g.vertex(id).outgoing }

// Incoming returns the relationships whose target is the node with an id.
func (g *Graph) Incoming(id string) []*modelv1.Relationship { return g.vertex(id).incoming }

// Host returns the target of a node's first HostedOn relationship.
func (g *Graph) Host(id string) *modelv1.Node { return g.vertex(id).host }

// Interfaces returns what the node or relationship with an id implements.
func (g *Graph) Interfaces(id string) map[string]*modelv1.Interface {
	if r := g.Relationship(id); r != nil {
		return r.GetInterfaces()
	}
	return g.Node(id).GetInterfaces()
}

// Is reports whether a node's type is nodeType or derives from it.
func (g *Graph) Is(node *modelv1.Node, nodeType string) bool {
	return node != nil && schema.Derives(g.model.GetTypes().GetNode(), node.GetType(), nodeType)
}
