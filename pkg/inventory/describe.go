package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/digest"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// External is the directive by which a deployment offers a capability.
const External = "external"

// Source is a model whose nodes are to become resources.
type Source struct {
	Model *modelv1.Model
	// Read returns the value that a reference has now, or nil.
	Read func(*modelv1.Reference) *modelv1.Value
	// Host returns the host whose agent runs a node's operations, if there is one.
	// It may be nil.
	Host func(*modelv1.Node) string
	// Life gives the life of a node's Origin, by the node's id. It may be nil.
	Life func(string) uint32
}

// Offers reports whether a model offers anything to other deployments.
func Offers(model *modelv1.Model) bool { return slices.ContainsFunc(model.GetNodes(), isOffered) }

func isOffered(node *modelv1.Node) bool {
	for _, capability := range node.GetCapabilities() {
		if node.GetOrigin() == nil && slices.Contains(capability.GetDirectives(), External) {
			return true
		}
	}
	return false
}

// describer turns nodes into resources, which owe nothing to their package.
type describer struct {
	Source
	graph *topology.Graph
	// digests has the key in types of each node type.
	digests map[string]string
	types   map[string]*modelv1.Types
}

func newDescriber(source Source) *describer {
	return &describer{Source: source, graph: topology.New(source.Model), digests: map[string]string{}, types: map[string]*modelv1.Types{}}
}

func (d *describer) name(node *modelv1.Node) string {
	if len(d.graph.Instances(node.GetTemplate())) > 1 {
		return fmt.Sprintf("%s[%d]", node.GetTemplate(), node.GetIndex())
	}
	return node.GetTemplate()
}

// describe returns a resource that has no serial number yet. A capability with no
// directives is offered if byDefault is set.
func (d *describer) describe(node *modelv1.Node, name string, byDefault bool) (*inventoryv1.Resource, error) {
	typ := d.Model.GetTypes().GetNode()[node.GetType()]
	described := &modelv1.Node{
		Template: name, Type: node.GetType(), Origin: &modelv1.Origin{Resource: name},
		Properties:   d.values(node, "", typ.GetProperties()),
		Attributes:   d.values(node, "", typ.GetAttributes()),
		Capabilities: map[string]*modelv1.Capability{},
	}
	// Each model that binds it knows it as started.
	delete(described.Attributes, "state")
	if d.Host != nil {
		described.Origin.Host = d.Host(node)
	}
	if d.Life != nil {
		described.Origin.Life = d.Life(node.GetId())
	}
	r := &inventoryv1.Resource{}
	for _, name := range slices.Sorted(maps.Keys(typ.GetCapabilities())) {
		definition, assigned := typ.GetCapabilities()[name], node.GetCapabilities()[name]
		described.Capabilities[name] = &modelv1.Capability{
			Properties:  d.values(node, name, definition.GetProperties()),
			Attributes:  d.values(node, name, definition.GetAttributes()),
			Occurrences: assigned.GetOccurrences(),
		}
		if directives := assigned.GetDirectives(); !slices.Contains(directives, External) && (len(directives) > 0 || !byDefault) {
			r.Withheld = append(r.Withheld, name)
		}
	}
	for _, relationship := range d.graph.Incoming(node.GetId()) {
		if relationship.GetMappedFrom() == "" {
			r.Own = append(r.Own, holdingOf(relationship, 0))
		}
	}
	var err error
	r.Node = described
	r.Types, err = d.typesOf(typ)
	return placeless(r), err
}

func (d *describer) values(node *modelv1.Node, capability string, definitions map[string]*modelv1.Definition) map[string]*modelv1.Value {
	values := map[string]*modelv1.Value{}
	for name := range definitions {
		if v := d.Read(&modelv1.Reference{Owner: node.GetId(), Capability: capability, Name: name}); !value.IsNull(v) && value.Known(v) {
			values[name] = v
		}
	}
	return values
}

// typesOf keeps what it takes to match and read a node of a type, so that the rest
// of its package cannot be at odds with another. It returns the key in d.types.
func (d *describer) typesOf(node *modelv1.Type) (string, error) {
	if sum, ok := d.digests[node.GetName()]; ok {
		return sum, nil
	}
	all := d.Model.GetTypes()
	kept := &modelv1.Types{Node: map[string]*modelv1.Type{}, Capability: map[string]*modelv1.Type{}, Data: map[string]*modelv1.Type{}}
	var keep func(into, from map[string]*modelv1.Type, name string)
	keepData := func(definitions ...map[string]*modelv1.Definition) {
		for _, some := range definitions {
			for _, definition := range some {
				schema.Walk(all, definition.GetSchema(), func(s *modelv1.Schema) { keep(kept.Data, all.GetData(), s.GetType()) })
			}
		}
	}
	keep = func(into, from map[string]*modelv1.Type, name string) {
		t := from[name]
		if t == nil || into[name] != nil {
			return
		}
		into[name] = t
		for _, ancestor := range t.GetAncestors() {
			keep(into, from, ancestor)
		}
		keepData(t.GetProperties(), t.GetAttributes())
		for _, capability := range t.GetCapabilities() {
			keep(kept.Capability, all.GetCapability(), capability.GetType())
			keepData(capability.GetProperties(), capability.GetAttributes())
		}
	}
	keep(kept.Node, all.GetNode(), node.GetName())
	kept = placeless(kept)
	_, sum, err := digest.Marshal(kept)
	d.digests[node.GetName()], d.types[sum] = sum, kept
	return sum, err
}

// placeless returns a copy without ranges, which in another package would point
// at the wrong lines.
func placeless[M proto.Message](m M) M {
	return messages.Edited(m, func(part proto.Message) {
		if field := part.ProtoReflect().Descriptor().Fields().ByName("range"); field != nil {
			part.ProtoReflect().Clear(field)
		}
	})
}

// admit gives resources their serial numbers, and returns the change that adds them.
func (s *State) admit(resources []*inventoryv1.Resource, types map[string]*modelv1.Types) *inventoryv1.Change {
	change := &inventoryv1.Change{Added: resources, Types: map[string]*modelv1.Types{}}
	slices.SortFunc(resources, func(a, b *inventoryv1.Resource) int { return cmp.Compare(nameOf(a), nameOf(b)) })
	for i, r := range resources {
		number(r, s.serial+1+uint64(i))
		// A replica that starts from a snapshot has only the types that are in use.
		change.Types[r.GetTypes()] = types[r.GetTypes()]
	}
	return change
}

// number also gives the node an id that no instance of a template can have, as
// those end in "_" and an index.
func number(r *inventoryv1.Resource, serial uint64) {
	stem := strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return '_'
		}
		return c
	}, nameOf(r))
	r.Node.Origin.Serial, r.Node.Id = serial, strings.TrimLeft(fmt.Sprintf("%s_r%d", stem, serial), "0123456789")
}
