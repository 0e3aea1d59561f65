package grammar

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// substitution reads substitution mappings (1.3 sections 3.8.8 to 3.8.13, 2.0 section 15).
func (d *decoder) substitution(e entry) *syntax.Substitution {
	if !d.section(e, yamlfile.Map) {
		return nil
	}
	s := &syntax.Substitution{Range: e.Key.Range(), ByName: d.version1}
	d.fields(e, "a substitution mapping",
		required(into("node_type", &s.NodeType, d.name)),
		into("substitution_filter", &s.Filter, d.ownFilter),
		into("properties", &s.Properties, d.valueMappings(d.propertyMapping)),
		into("attributes", &s.Attributes, d.valueMappings(d.attributeMapping)),
		into("capabilities", &s.Capabilities, mapOf(d, d.capabilityMapping)),
		into("requirements", &s.Requirements, d.requirementMappings),
		into("interfaces", &s.Interfaces, mapOf(d, d.interfaceMapping)),
	)
	return s
}

// valueMappings reads a map whose keys are names or, in 2.0, paths.
func (d *decoder) valueMappings(decode func(entry, *syntax.ValueMapping)) func(entry) []*syntax.ValueMapping {
	return func(e entry) []*syntax.ValueMapping {
		if !d.section(e, yamlfile.Map) {
			return nil
		}
		var all []*syntax.ValueMapping
		for _, child := range e.Value.Entries {
			if outer, ok := d.nodeValue(child); ok {
				m := &syntax.ValueMapping{Outer: outer}
				decode(renamed(child, outer.Name), m)
				all = append(all, m)
			}
		}
		return all
	}
}

// renamed gives an entry whose key is a list the name for messages to call it by.
func renamed(e entry, name syntax.Name) entry {
	if i := slices.IndexFunc(e.Key.Items, func(n *yamlfile.Node) bool { return n.Text == name.Text }); i >= 0 {
		e.Key = e.Key.Items[i]
	}
	return e
}

func (d *decoder) nodeValue(e entry) (syntax.NodeValue, bool) {
	if e.Key.Kind != yamlfile.List || d.version1 {
		return syntax.NodeValue{Name: nameOf(e.Key)}, d.named(e)
	}
	switch path := namesIn(e.Key); {
	case len(path) == 3 && path[0].Text == "CAPABILITY":
		return syntax.NodeValue{Capability: path[1], Name: path[2]}, true
	case len(path) == 3 && path[0].Text == "RELATIONSHIP":
		return syntax.NodeValue{Requirement: path[1], Name: path[2]}, true
	case len(path) == 4 && path[0].Text == "RELATIONSHIP" && path[2].Text == "ALL":
		return syntax.NodeValue{Requirement: path[1], All: true, Name: path[3]}, true
	case len(path) == 4 && path[0].Text == "RELATIONSHIP" && isNatural(e.Key.Items[2]):
		return syntax.NodeValue{Requirement: path[1], Index: uint64(e.Key.Items[2].Int()), Name: path[3]}, true
	}
	d.invalid(e.Key, "expected a name, [CAPABILITY, capability, name] or [RELATIONSHIP, requirement, index, name] as the key")
	return syntax.NodeValue{}, false
}

// namesIn returns the items of a list of names, and nil for anything else.
func namesIn(n *yamlfile.Node) []syntax.Name {
	var names []syntax.Name
	for _, item := range n.Items {
		if item.Kind == yamlfile.Null || item.Text == "" {
			return nil
		}
		names = append(names, nameOf(item))
	}
	return names
}

// longestValuePath is the length of 1.2's [node, capability, property].
const longestValuePath = 3

func (d *decoder) propertyMapping(e entry, m *syntax.ValueMapping) {
	n := e.Value
	alone := func(key string) bool { return len(n.Entries) == 1 && n.Lookup(key) != nil }
	switch {
	case !d.version1 || alone("mapping") || n.Kind == yamlfile.Null:
		d.attributeMapping(e, m)
	case alone("value"):
		m.Constant = d.expression(n.Lookup("value"))
	case alone("get_input") && n.Lookup("get_input").Kind == yamlfile.Text:
		d.slip(n, "a property mapping names an input, and calls no function").Hintf("write [%s]", n.Lookup("get_input").Text)
		m.Path = []syntax.Name{nameOf(n.Lookup("get_input"))}
	case n.Lookup("mapping") != nil && n.Lookup("value") != nil:
		d.invalid(e.Key, `a property mapping has "mapping" or "value", not both`)
	case n.Kind == yamlfile.Text:
		m.Path, m.Constant = []syntax.Name{nameOf(n)}, d.value(e)
	case len(n.Items) <= longestValuePath && namesIn(n) != nil:
		m.Path = namesIn(n)
	default:
		m.Constant = d.value(e)
	}
}

// attributeMapping reads the notations that cannot be a constant.
func (d *decoder) attributeMapping(e entry, m *syntax.ValueMapping) {
	if inner := e.Value.Lookup("mapping"); inner != nil && len(e.Value.Entries) == 1 && d.version1 {
		e.Value = inner
	}
	if e.Value.Kind != yamlfile.List || !d.version1 {
		m.Path = []syntax.Name{d.name(e)}
		return
	}
	if m.Path = namesIn(e.Value); len(m.Path) == 0 || len(m.Path) > longestValuePath {
		d.invalid(e.Value, "the mapping of %q must be [parameter], [node, name] or [node, capability, name]", e.Key.Text)
		m.Path = nil
	}
}

// longMapping reads 1.x's notation for a capability or a requirement: a mapping, or else values.
func (d *decoder) longMapping(e entry, what string, values *syntax.Values, mapping func(entry)) {
	if e.Value.Kind != yamlfile.Map || !d.version1 {
		mapping(e)
		return
	}
	d.fields(e, what,
		field{key: "mapping", read: mapping},
		into("properties", &values.Properties, d.propertyAssignments),
		into("attributes", &values.Attributes, d.attributeAssignments),
	)
	if e.Value.Lookup("mapping") != nil && len(values.Properties)+len(values.Attributes) > 0 {
		d.invalid(e.Key, `%s has "mapping" or values, not both`, what)
	}
}

func (d *decoder) port(e entry, what string) *syntax.Port {
	names := namesIn(e.Value)
	if len(names) != 2 {
		d.mismatch(e, "[node template, "+what+"]")
		return nil
	}
	return &syntax.Port{Node: names[0], Name: names[1]}
}

func (d *decoder) capabilityMapping(e entry) *syntax.CapabilityMapping {
	m := &syntax.CapabilityMapping{Name: nameOf(e.Key)}
	d.longMapping(e, "a capability mapping", &m.Values, func(e entry) { m.Target = d.port(e, "capability") })
	return m
}

// requirementMappings reads 1.x's map, or 2.0's list, in which a key may be [name, count].
func (d *decoder) requirementMappings(e entry) []*syntax.RequirementMapping {
	if d.version1 && e.Value.Kind != yamlfile.List {
		return mapOf(d, d.requirementMapping)(e)
	}
	if d.version1 {
		d.slip(e.Key, "requirement mappings should be a map")
	}
	all := listOf(d, func(item entry) *syntax.RequirementMapping {
		if len(item.Value.Entries) != 1 {
			d.mismatch(item, "a map with one key in each item")
			return nil
		}
		return d.countedMapping(item.Value.Entries[0])
	})(e)
	return slices.DeleteFunc(all, func(m *syntax.RequirementMapping) bool { return m == nil })
}

func (d *decoder) countedMapping(e entry) *syntax.RequirementMapping {
	if e.Key.Text != "" {
		return d.requirementMapping(e)
	}
	key := namesIn(e.Key)
	if len(key) != 2 || key[1].Text != "UNBOUNDED" && !isNatural(e.Key.Items[1]) {
		d.invalid(e.Key, "expected a requirement's name, [name, count] or [name, UNBOUNDED] as the key")
		return nil
	}
	m := d.requirementMapping(renamed(e, key[0]))
	if m.Unbounded = key[1].Text == "UNBOUNDED"; !m.Unbounded {
		m.Count = new(uint64(e.Key.Items[1].Int()))
	}
	return m
}

func (d *decoder) requirementMapping(e entry) *syntax.RequirementMapping {
	m := &syntax.RequirementMapping{Name: nameOf(e.Key)}
	d.longMapping(e, "a requirement mapping", &m.Values, func(e entry) { m.Targets = d.mappedRequirements(e) })
	return m
}

// mappedRequirements reads one target or a list of them. A list of two names is
// read as a node and its requirement; only the topology can tell if it is two nodes.
func (d *decoder) mappedRequirements(e entry) []syntax.Port {
	items := e.Value.Items
	switch {
	case e.Value.Kind == yamlfile.Null || e.Value.Kind == yamlfile.List && len(items) == 0:
		d.slip(e.Key, "%q is mapped to nothing", e.Key.Text).Hintf("write [node template, requirement], or remove it")
		return nil
	case e.Value.Kind != yamlfile.List || len(namesIn(e.Value)) == 2:
		items = []*yamlfile.Node{e.Value}
	}
	var ports []syntax.Port
	for _, item := range items {
		if item.Kind == yamlfile.Text && item.Text != "" {
			ports = append(ports, syntax.Port{Node: nameOf(item)})
		} else if port := d.port(entry{Key: e.Key, Value: item}, "requirement"); port != nil {
			ports = append(ports, *port)
		}
	}
	return ports
}

func (d *decoder) interfaceMapping(e entry) *syntax.InterfaceMapping {
	m := &syntax.InterfaceMapping{Name: nameOf(e.Key)}
	if inner := e.Value.Lookup("operations"); inner != nil && inner.Kind == yamlfile.Map && len(e.Value.Entries) == 1 {
		d.diagnostics.Warnf(diag.Nonstandard, e.Value.Entries[0].Key.Range(), `an interface mapping lists operations without the key "operations"`)
		e.Value = inner
	}
	m.Operations = mapOf(d, func(e entry) syntax.OperationMapping {
		return syntax.OperationMapping{Name: nameOf(e.Key), Workflow: d.name(e)}
	})(e)
	return m
}
