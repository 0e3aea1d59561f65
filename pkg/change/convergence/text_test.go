package convergence_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// submission is a design as a user would hand it over.
type submission struct {
	files   []txtar.File
	inputs  *modelv1.Inputs
	counts  map[string]uint32
	options *modelv1.PlanOptions
}

const types = `tosca_definitions_version: tosca_simple_yaml_1_3
interface_types:
  Modifiable: {derived_from: tosca.interfaces.node.lifecycle.Standard, operations: {modify: {}}}
capability_types:
  Room: {derived_from: tosca.capabilities.Container}
node_types:
  Machine0:
    derived_from: tosca.nodes.Compute
    properties: &properties
      label: &text {type: string}
      create_own: *text
      configure_own: *text
      start_own: *text
      tuned: *text
      shared: *text
      offered: *text
      unread: *text
    attributes: &attributes {identity: *text, endpoint: *text, process: *text}
    interfaces: {Standard: {type: Modifiable}}
    capabilities: {room: Room}
  Software0:
    derived_from: tosca.nodes.Root
    properties: *properties
    attributes: *attributes
    interfaces: {Standard: {type: Modifiable}}
    capabilities: {room: Room}
    requirements:
      - host: {capability: Room, relationship: tosca.relationships.HostedOn, occurrences: [0, 1]}
  Machine1: {derived_from: Machine0}
  Software1: {derived_from: Software0}
relationship_types:
  Link0: {derived_from: tosca.relationships.DependsOn, properties: {own: *text}}
  Link1: {derived_from: Link0}
  Early:
    derived_from: tosca.relationships.HostedOn
    state_wait:
      - {node: source, reaches: initial, wait_other: created}
      - {node: target, reaches: configured, wait_other: configured}
`

// writer turns a design into a submission.
type writer struct {
	submission
	design                       design
	declared, nodes, connections strings.Builder
}

func (d design) submission() submission {
	w := &writer{design: d, submission: submission{
		inputs: &modelv1.Inputs{Texts: map[string]string{}}, counts: map[string]uint32{},
		options: &modelv1.PlanOptions{Hosts: map[string]string{}},
	}}
	for _, n := range d {
		w.node(n)
	}
	text := types + "topology_template:\n" +
		section("inputs", &w.declared) + section("node_templates", &w.nodes) + section("relationship_templates", &w.connections)
	w.files = append(w.files, txtar.File{Name: "service.yaml", Data: []byte(text)})
	return w.submission
}

func section(name string, body *strings.Builder) string {
	if body.Len() == 0 {
		return ""
	}
	return "  " + name + ":\n" + body.String()
}

func (w *writer) node(n *node) {
	kind := "Software"
	if n.compute {
		kind, w.options.Hosts[n.name] = "Machine", "machine-"+n.name
	}
	fmt.Fprintf(&w.nodes, "    %s:\n      type: %s%d\n", n.name, kind, n.variant)
	if count := n.count; n.isPool() {
		if n.scaled {
			count, w.counts[n.name] = 1, uint32(n.count)
		}
		fmt.Fprintf(&w.nodes, "      occurrences: [1, 4]\n      instance_count: %d\n", count)
	}
	fmt.Fprintf(&w.nodes, "      properties: {label: %s", n.name)
	for _, property := range slices.Sorted(maps.Keys(readers)) {
		text := fmt.Sprint("v", n.properties[property])
		if input := n.name + "_" + property; n.byInput {
			fmt.Fprintf(&w.declared, "    %s: *text\n", input)
			w.inputs.Texts[input], text = text, "{get_input: "+input+"}"
		}
		fmt.Fprintf(&w.nodes, ", %s: %s", property, text)
	}
	w.nodes.WriteString("}\n")
	w.requirements(n)
	w.nodes.WriteString("      interfaces:\n        Standard:\n          operations:\n")
	for _, operation := range n.operations {
		fmt.Fprintf(&w.nodes, "            %s: {implementation: %s, inputs: {%s}", operation,
			w.script(n.name, operation, n.scripts), strings.Join(inputsOf(n, operation), ", "))
		if attribute := outputs[operation]; attribute != "" {
			fmt.Fprintf(&w.nodes, ", outputs: {RESULT: [SELF, %s]}", attribute)
		}
		w.nodes.WriteString("}\n")
	}
}

func inputsOf(n *node, operation string) (inputs []string) {
	for _, property := range slices.Sorted(maps.Keys(readers)) {
		if slices.Contains(readers[property], operation) {
			inputs = append(inputs, fmt.Sprintf("%s: {get_property: [SELF, %[1]s]}", property))
		}
	}
	if r, ok := n.reads[operation]; ok {
		inputs = append(inputs, fmt.Sprintf("%s_read: {get_attribute: [%s, %s]}", operation, r.node, r.attribute))
	}
	if operation == "create" && n.daemon {
		inputs = append(inputs, daemon+": needed")
	}
	if doOf(operation) != "" {
		inputs = append(inputs, "IDENTITY: {get_attribute: [SELF, identity]}")
	}
	return inputs
}

func (w *writer) requirements(n *node) {
	var requirements []string
	if n.early {
		requirements = append(requirements, "host: {node: "+n.host+", relationship: Early}")
	} else if n.host != "" {
		requirements = append(requirements, "host: "+n.host)
	}
	for _, l := range n.links {
		target := "node: " + l.target
		if l.dangling {
			kind := "Software0"
			if w.design.node(l.target).compute {
				kind = "Machine0"
			}
			target = fmt.Sprintf("node: %s, node_filter: {properties: [label: {equal: %s}]}", kind, l.target)
		}
		requirements = append(requirements, fmt.Sprintf("dependency: {%s, relationship: %s}", target, w.link(n, l)))
	}
	fmt.Fprintf(&w.nodes, "      requirements: [%s]\n", strings.Join(requirements, ", "))
}

// link writes a relationship template, and returns its name.
func (w *writer) link(n *node, l *link) string {
	name := n.name + "_to_" + l.target
	fmt.Fprintf(&w.connections, "    %s:\n      type: Link%d\n      properties: {own: v%d}\n", name, l.variant, l.property)
	if wait := stateWaits[l.wait]; wait != "" {
		fmt.Fprintf(&w.connections, "      state_wait: %s\n", wait)
	}
	w.connections.WriteString("      interfaces:\n        Configure:\n          operations:\n")
	read := "nothing"
	if l.attribute != "" {
		read = "{get_attribute: [TARGET, " + l.attribute + "]}"
	}
	for _, operation := range l.operations {
		inputs := "own: {get_property: [SELF, own]}, offered: {get_property: [TARGET, offered]}"
		// The others run before the target has all its attributes.
		if !strings.Contains(operation, "configure") {
			inputs += ", read: " + read
		}
		if strings.HasPrefix(operation, "remove_") {
			inputs = "IDENTITY: {get_attribute: [TARGET, identity]}"
		}
		fmt.Fprintf(&w.connections, "            %s: {implementation: %s, inputs: {%s}}\n", operation, w.script(name, operation, l.scripts), inputs)
	}
	return name
}

// script adds a file whose text is its operation and its version, and returns its path.
func (w *writer) script(folder, operation string, versions map[string]int) string {
	path := folder + "/" + operation + ".sh"
	w.files = append(w.files, txtar.File{Name: path, Data: fmt.Append(nil, operation, " ", versions[operation])})
	return path
}

// String leaves out what all submissions have in common.
func (s submission) String() string {
	var text strings.Builder
	for _, file := range s.files {
		if data := strings.TrimPrefix(string(file.Data), types); !strings.HasSuffix(data, " 0") {
			fmt.Fprintf(&text, "-- %s --\n%s\n", file.Name, data)
		}
	}
	fmt.Fprintln(&text, "inputs:", s.inputs.GetTexts(), "counts:", s.counts)
	return text.String()
}
