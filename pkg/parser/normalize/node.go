package normalize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/link"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/schema"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// nodeBase is a node of a type that assigns nothing.
type nodeBase struct {
	of                     *modelv1.Type
	properties, attributes map[string]*modelv1.Value
	capabilities           map[string]*modelv1.Capability
	// demanding names the capabilities that have a required property with no default.
	demanding    []string
	interfaces   map[string]*modelv1.Interface
	requirements map[string]*modelv1.RequirementDefinition
}

// base returns nil if the type is unknown.
func (n *normalizer) base(typeName syntax.Name) *nodeBase {
	if base := n.nodeBases[typeName.Text]; base != nil {
		return base
	}
	t := n.scope.Type(syntax.NodeKind, n.scope.Resolve(syntax.NodeKind, typeName))
	if t == nil {
		return nil
	}
	base := &nodeBase{
		of:           t,
		properties:   link.Defaults(t.Properties),
		attributes:   link.Defaults(t.Attributes),
		interfaces:   implemented(t.Interfaces),
		requirements: make(map[string]*modelv1.RequirementDefinition, len(t.Requirements)),
	}
	base.capabilities, base.demanding = defaultCapabilities(t)
	for _, r := range t.Requirements {
		base.requirements[r.Name] = r
	}
	n.nodeBases[typeName.Text] = base
	return base
}

func (n *normalizer) node(d *syntax.Node) *modelv1.NodeTemplate {
	node := &modelv1.NodeTemplate{
		Name: d.Name.Text, Range: d.Name.Range, Description: d.Description, Metadata: d.Metadata,
		Directives: d.Directives, NodeFilter: d.NodeFilter, Count: d.Count, Occurrences: d.Occurrences, FansOut: n.version1,
	}
	if slices.Equal(d.Directives, []string{syntax.Create}) {
		node.Directives = nil
	}
	if d.NodeFilter != nil && !slices.Contains(d.Directives, syntax.Select) {
		n.diagnostics.Warnf(diag.Nonstandard, cmp.Or(d.NodeFilter.GetRange(), node.Range), "node %q is not marked %q, so its filter has no effect", node.Name, syntax.Select)
	}
	n.checkNodeCount(d)
	base := n.base(d.Type)
	if base == nil {
		n.checkUntyped(d)
		node.Artifacts = n.scope.Artifacts(nil, d.Artifacts)
		return node
	}
	t := base.of
	node.Type = t.Name
	node.Properties = n.scope.Assign(link.Property, t.Name, t.Properties, base.properties, d.Properties)
	n.scope.CheckSiblings(t, node.Properties)
	node.Attributes = n.assignAttributes(t.Name, t.Attributes, t.Properties, base.attributes, d.Attributes)
	node.Capabilities = n.capabilities(base, d.Capabilities)
	node.Requirements = n.requirements(base, d)
	node.Artifacts = n.scope.Artifacts(t.Artifacts, d.Artifacts)
	node.Interfaces = base.interfaces
	if len(d.Interfaces)+len(d.Artifacts) > 0 {
		all := n.scope.BindArtifacts(n.scope.Interfaces(t.Name, t.Interfaces, d.Interfaces), node.Artifacts)
		node.Interfaces = implemented(all)
		if len(node.Interfaces) < len(all) {
			n.dropped.Interfaces[node] = all
		}
	}
	if len(d.Directives) == 0 && n.isAbstract(node) {
		node.Directives = []string{syntax.Substitute}
	}
	if mayCreate(node.Directives) || slices.Contains(node.Directives, syntax.Observe) {
		n.checkRequired(base, node)
	}
	return node
}

func mayCreate(directives []string) bool {
	return len(directives) == 0 || slices.Contains(directives, syntax.Create)
}

// assignAttributes also accepts a property's name, as every property is an attribute too.
func (n *normalizer) assignAttributes(owner string, attributes, properties map[string]*modelv1.Definition,
	base map[string]*modelv1.Value, assignments []syntax.Assignment,
) map[string]*modelv1.Value {
	if len(assignments) == 0 {
		return base
	}
	all, assignments := merged(properties, attributes), slices.Clone(assignments)
	for i, a := range assignments {
		assignments[i].Value = n.undescribed(a, all[a.Name.Text].GetSchema().GetType())
	}
	return n.scope.Assign(link.Attribute, owner, all, base, assignments)
}

// undescribed reads a description, with or without a value, given to an attribute that cannot be a map.
func (n *normalizer) undescribed(a syntax.Assignment, dataType string) *modelv1.Value {
	inner, keys := value.Lookup(a.Value, "value"), len(a.Value.GetMap().GetEntries())
	if inner != nil {
		keys--
	}
	if keys != 1 || value.Lookup(a.Value, "description") == nil || dataType == schema.Map || !schema.IsPrimitive(dataType) {
		return a.Value
	}
	n.diagnostics.Warnf(diag.Nonstandard, a.Name.Range, "the description of attribute %q has no effect here", a.Name.Text).
		Hintf("write only the value")
	return value.OrNull(inner)
}

func (n *normalizer) checkRequired(base *nodeBase, node *modelv1.NodeTemplate) {
	isMapped := func(name string) bool { return slices.Contains(n.mapped[node.Name], name) }
	if missing := slices.DeleteFunc(link.Missing(base.of.Properties, node.Properties), isMapped); len(missing) > 0 {
		n.scope.ReportMissing("node "+strconv.Quote(node.Name), node.Range, base.of.Properties, missing)
	}
	for _, name := range base.demanding {
		definitions, c := base.of.Capabilities[name].Properties, node.Capabilities[name]
		missing := link.Missing(definitions, c.GetProperties())
		if missing == nil {
			continue
		}
		owner := "capability " + strconv.Quote(name) + " of node " + strconv.Quote(node.Name)
		if n.version1 && c.GetRange() == nil {
			// Real 1.x files leave out a capability that says nothing of the node, as the size of a container VDU.
			n.diagnostics.Warnf(diag.MissingProperty, node.Range, "%s is not described, so it lacks its required properties: %s", owner, strings.Join(missing, ", ")).
				Relatedf(base.of.Capabilities[name].Range, "it is defined here")
			continue
		}
		n.scope.ReportMissing(owner, cmp.Or(c.GetRange(), node.Range), definitions, missing)
	}
}

// checkUntyped checks what it can of a node whose type is unknown.
func (n *normalizer) checkUntyped(d *syntax.Node) {
	for _, a := range slices.Concat(d.Properties, d.Attributes) {
		n.dropped.Values = append(n.dropped.Values, n.scope.Unchecked(a))
	}
	for _, r := range d.Requirements {
		n.target(&modelv1.Requirement{}, r.Node)
	}
}

// implemented returns the interfaces that implement something, or have a notification, which needs no implementation.
func implemented(interfaces map[string]*modelv1.Interface) map[string]*modelv1.Interface {
	var kept map[string]*modelv1.Interface
	for name, i := range interfaces {
		if anyImplemented(i.Operations) || len(i.Notifications) > 0 {
			if kept == nil {
				kept = map[string]*modelv1.Interface{}
			}
			kept[name] = i
		}
	}
	return kept
}

func implementsAny(interfaces map[string]*modelv1.Interface) bool {
	for _, i := range interfaces {
		if anyImplemented(i.Operations) || anyImplemented(i.Notifications) {
			return true
		}
	}
	return false
}

func anyImplemented(operations map[string]*modelv1.Operation) bool {
	for _, o := range operations {
		if o.Implementation != nil {
			return true
		}
	}
	return false
}
