package vnfd

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// lowering turns a copy of one flavour's topology into an ordinary template.
type lowering struct {
	*reader
	template    *modelv1.Template
	shape       *modelv1.VnfShape
	prototypes  *modelv1.Template
	pkg         *modelv1.Package
	diagnostics *diag.List
	// joined holds the keys of the shape's external networks that have found their connection point.
	joined map[string]bool
}

// Lower returns a template of machines, ports, networks and volumes that is a VNF
// in a shape, or nil after an error. top is the template of pkg, and prototypes
// that of [Prototypes]; neither is changed.
//
// Nodes keep their names and types, and the types gain the providers' as
// ancestors, so whatever the VNFD reads or implements stays as it was written.
func Lower(pkg *modelv1.Package, top, prototypes *modelv1.Template, shape *modelv1.VnfShape, diagnostics *diag.List) *modelv1.Template {
	errors := diagnostics.Errors()
	flavour, err := flavourOf(top, shape)
	if err != nil {
		diagnostics.Errorf(diag.NoSubstitute, top.GetRange(), "%v", err)
		return nil
	}
	t := proto.CloneOf(flavour.Template)
	t.Types = graftTypes(top.GetTypes(), prototypes, diagnostics)
	t.Repositories, t.Secrets, t.Subtopologies = top.GetRepositories(), top.GetSecrets(), top.GetSubtopologies()
	l := &lowering{
		reader: &reader{types: t.GetTypes()}, template: t, shape: shape, prototypes: prototypes,
		pkg: pkg, diagnostics: diagnostics, joined: map[string]bool{},
	}
	t.Substitutes = slices.DeleteFunc(slices.Clone(top.GetSubstitutes()), func(s *modelv1.Template) bool {
		return descends(l.types.GetNode(), s.GetSubstitution().GetNodeType(), vnfType)
	})

	l.reportUnhonoured()
	l.lowerVNF(top, flavour.Template == top)
	l.lowerMachines()
	l.lowerNetworks()
	l.dropOutwardRequirements()
	t.Substitution = nil
	if diagnostics.Errors() > errors {
		return nil
	}
	return t
}

func flavourOf(top *modelv1.Template, shape *modelv1.VnfShape) (*Flavour, error) {
	descriptor, err := Read(top)
	if err != nil {
		return nil, err
	}
	return descriptor.Flavour(shape.GetFlavour())
}

// dropOutwardRequirements removes the links that a network service would make: the shape has said where they lead.
func (l *lowering) dropOutwardRequirements() {
	for _, node := range l.template.GetNodes() {
		node.Requirements = slices.DeleteFunc(node.GetRequirements(), func(r *modelv1.Requirement) bool {
			return r.GetTarget() == "" && isETSI(r.GetCapabilityType())
		})
	}
}

func nodeNamed(t *modelv1.Template, name string) *modelv1.NodeTemplate {
	if i := slices.IndexFunc(t.GetNodes(), func(n *modelv1.NodeTemplate) bool { return n.GetName() == name }); i >= 0 {
		return t.GetNodes()[i]
	}
	return nil
}

// targets returns the nodes of one of ETSI's types that a node's requirements of a name lead to.
func (l *lowering) targets(node *modelv1.NodeTemplate, requirement, etsiName string) (nodes []*modelv1.NodeTemplate) {
	for _, r := range node.GetRequirements() {
		if target := nodeNamed(l.template, r.GetTarget()); r.GetName() == requirement && descends(l.types.GetNode(), target.GetType(), etsiName) {
			nodes = append(nodes, target)
		}
	}
	return nodes
}

// add puts a new node in the template, under its own name if that is free.
func (l *lowering) add(node *modelv1.NodeTemplate) {
	for nodeNamed(l.template, node.GetName()) != nil {
		node.Name += "_"
	}
	l.template.Nodes = append(l.template.Nodes, node)
}

// follower makes a node come and go with each instance of a VDU. One that already follows another VDU is copied.
func (l *lowering) follower(node, vdu *modelv1.NodeTemplate) *modelv1.NodeTemplate {
	if node.GetOneForEach() != "" {
		name := node.GetName()
		node = proto.CloneOf(node)
		node.Name = name + "_" + vdu.GetName()
		setProperty(node, copyOf, value.Text(name))
		l.add(node)
	}
	node.OneForEach, node.Count, node.Occurrences = vdu.GetName(), nil, nil
	return node
}

// require gives a node the requirement that a prototype has under a name.
func (l *lowering) require(node *modelv1.NodeTemplate, prototype, name string, target *modelv1.NodeTemplate) *modelv1.Requirement {
	requirements := nodeNamed(l.prototypes, prototype).GetRequirements()
	r := proto.CloneOf(requirements[slices.IndexFunc(requirements, func(r *modelv1.Requirement) bool { return r.GetName() == name })])
	r.Target, r.Range, r.Relationship.Range = target.GetName(), node.GetRange(), node.GetRange()
	node.Requirements = append(node.Requirements, r)
	return r
}

// pair makes each instance of a node require only the target's instance of the same index.
func pair(node, target *modelv1.NodeTemplate) {
	for _, r := range node.GetRequirements() {
		if r.GetTarget() == target.GetName() {
			r.TargetIndex = value.At(value.Call("node_index"), r.GetRange())
		}
	}
}

// setProperty leaves the property alone if there is no value.
func setProperty(node *modelv1.NodeTemplate, name string, v *modelv1.Value) {
	if !value.IsNull(v) {
		node.Properties = with(node.GetProperties(), name, v)
	}
}

func with[T any](m map[string]T, key string, v T) map[string]T {
	if m == nil {
		m = map[string]T{}
	}
	m[key] = v
	return m
}

// part returns what lies at a path within a node's properties, or those of a capability
// if one is named, or nil. Where a function is in the way, so is the result a function.
func part(node *modelv1.NodeTemplate, capability, property string, path ...any) *modelv1.Value {
	v, arguments := node.GetProperties()[property], []*modelv1.Value{value.Text(node.GetName()), value.Text(property)}
	if capability != "" {
		v, arguments = node.GetCapabilities()[capability].GetProperties()[property], slices.Insert(arguments, 1, value.Text(capability))
	}
	keys := make([]*modelv1.Value, len(path))
	for i, key := range path {
		switch key := key.(type) {
		case string:
			keys[i] = value.Text(key)
		case int:
			keys[i] = value.Int(int64(key))
		}
	}
	for i := range keys {
		if value.IsStub(v) {
			return value.At(value.Call("get_property", append(arguments, keys...)...), v.GetRange())
		}
		var err error
		if v, err = value.Descend(v, keys[i:i+1]); err != nil {
			return nil
		}
	}
	if value.IsNull(v) {
		return nil
	}
	return v
}
