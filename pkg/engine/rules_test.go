package engine_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// design is a random template, as its author thinks of it.
type design struct {
	nodes []*nodeDesign
	links []*linkDesign
}

type nodeDesign struct {
	name       string
	compute    bool
	count      int
	operations map[string]*operationDesign
	// single means one instance in all: a count is for each instance of the host.
	single bool
	// setter is the operation that sets the attribute "out", if one does.
	setter string
}

type linkDesign struct {
	name           string
	source, target *nodeDesign
	hosts          bool
	// waits is nil for the default.
	waits      []stateWait
	operations map[string]*operationDesign
}

type stateWait struct{ node, reaches, other string }

type operationDesign struct {
	retries int
	// reads is the node whose "out" is an input.
	reads *nodeDesign
}

var (
	states         = []string{"initial", "creating", "created", "configuring", "configured", "starting", "started"}
	nodeOperations = []string{"create", "configure", "start", "stop", "delete"}
	linkOperations = []string{
		"pre_configure_source", "pre_configure_target", "post_configure_source", "post_configure_target",
		"add_target", "add_source", "remove_target", "remove_source",
	}
	// stages is a node's way up. A wait in a state holds the stage after it.
	stages = []string{
		"initial", "creating", "Standard.create", "created", "pre_configure", "configuring", "Standard.configure",
		"post_configure", "configured", "starting", "Standard.start", "started",
	}
	undone = strings.NewReplacer("delete", "create", "stop", "start", "remove_", "add_").Replace
)

func drawDesign(t *rapid.T) design {
	var d design
	for i := range rapid.IntRange(2, 5).Draw(t, "nodes") {
		node := &nodeDesign{name: fmt.Sprint("n", i), compute: i < 2 && rapid.Bool().Draw(t, "compute"), count: rapid.IntRange(1, 2).Draw(t, "count")}
		node.operations = d.drawOperations(t, nodeOperations)
		node.single = node.count == 1
		if i > 0 && !node.compute && rapid.Bool().Draw(t, "hosted") {
			host := d.nodes[rapid.IntRange(0, i-1).Draw(t, "host")]
			node.single = node.single && host.single
			d.drawLink(t, node, host, true)
		}
		if setter := rapid.SampledFrom(nodeOperations[:3]).Draw(t, "setter"); node.single && node.operations[setter] != nil {
			node.setter = setter
		}
		for _, earlier := range d.nodes {
			switch rapid.IntRange(0, 7).Draw(t, "link") {
			case 1, 2, 3:
				d.drawLink(t, node, earlier, false)
			case 7:
				d.drawLink(t, earlier, node, false)
			}
		}
		d.nodes = append(d.nodes, node)
	}
	return d
}

func (d *design) drawOperations(t *rapid.T, names []string) map[string]*operationDesign {
	setters := slices.DeleteFunc(slices.Clone(d.nodes), func(node *nodeDesign) bool { return node.setter == "" })
	operations := map[string]*operationDesign{}
	for _, name := range names {
		if rapid.Bool().Draw(t, name) {
			continue
		}
		operations[name] = &operationDesign{retries: rapid.IntRange(0, 2).Draw(t, "retries")}
		if len(setters) > 0 && undone(name) == name && rapid.Bool().Draw(t, "reads") {
			operations[name].reads = rapid.SampledFrom(setters).Draw(t, "read")
		}
	}
	return operations
}

func (d *design) drawLink(t *rapid.T, source, target *nodeDesign, hosts bool) {
	link := &linkDesign{name: fmt.Sprint("r", len(d.links)), source: source, target: target, hosts: hosts, operations: d.drawOperations(t, linkOperations)}
	if rapid.Bool().Draw(t, "state_wait") {
		link.waits = []stateWait{}
		for range rapid.IntRange(0, 2).Draw(t, "waits") {
			state := rapid.SampledFrom(states)
			link.waits = append(link.waits, stateWait{rapid.SampledFrom([]string{"source", "target"}).Draw(t, "end"), state.Draw(t, "reaches"), state.Draw(t, "other")})
		}
	}
	d.links = append(d.links, link)
}

func (d *design) files() []txtar.File {
	var text strings.Builder
	text.WriteString("tosca_definitions_version: tosca_simple_yaml_1_3\nrelationship_types:\n  Unused: {derived_from: tosca.relationships.Root}\n")
	for _, link := range d.links {
		fmt.Fprintf(&text, "  %s:\n    derived_from: tosca.relationships.%s\n", link.name, map[bool]string{true: "HostedOn", false: "Root"}[link.hosts])
		if link.waits != nil {
			text.WriteString("    state_wait: [")
			for _, wait := range link.waits {
				fmt.Fprintf(&text, "{node: %s, reaches: %s, wait_other: %s}, ", wait.node, wait.reaches, wait.other)
			}
			text.WriteString("]\n")
		}
		writeInterface(&text, "Configure", linkOperations, link.operations, "")
	}
	text.WriteString("node_types:\n")
	for _, node := range d.nodes {
		fmt.Fprintf(&text, "  %sType:\n    derived_from: tosca.nodes.%s\n", node.name, map[bool]string{true: "Compute", false: "Root"}[node.compute])
		text.WriteString("    attributes: {out: {type: string}}\n    capabilities: {room: tosca.capabilities.Container}\n    requirements: [")
		d.writeLinks(&text, node, "%[1]s: {capability: tosca.capabilities.Container, relationship: %[1]s}, %.0[2]s")
		writeInterface(&text, "Standard", nodeOperations, node.operations, node.setter)
	}
	text.WriteString("topology_template:\n  node_templates:\n")
	for _, node := range d.nodes {
		fmt.Fprintf(&text, "    %[1]s:\n      type: %[1]sType\n", node.name)
		if node.count > 1 {
			fmt.Fprintf(&text, "      occurrences: [1, 2]\n      instance_count: %d\n", node.count)
		}
		text.WriteString("      requirements: [")
		d.writeLinks(&text, node, "%s: {node: %s, capability: room}, ")
	}
	return []txtar.File{{Name: "service.yaml", Data: []byte(text.String())}, {Name: "x.sh"}}
}

// writeLinks ends a list with a node's requirements. The format gets each one's name and target.
func (d *design) writeLinks(text *strings.Builder, node *nodeDesign, format string) {
	for _, link := range d.links {
		if link.source == node {
			fmt.Fprintf(text, format, link.name, link.target.name)
		}
	}
	text.WriteString("]\n")
}

func writeInterface(text *strings.Builder, iface string, names []string, operations map[string]*operationDesign, setter string) {
	fmt.Fprintf(text, "    interfaces: {%s: {operations: {", iface)
	for _, name := range names {
		operation := operations[name]
		if operation == nil {
			continue
		}
		fmt.Fprintf(text, "%s: {implementation: {primary: x.sh, retries: %d}", name, operation.retries)
		if operation.reads != nil {
			fmt.Fprintf(text, ", inputs: {in: {type: string, required: false, default: {get_attribute: [%s, out]}}}", operation.reads.name)
		}
		if name == setter {
			text.WriteString(", outputs: {out: [SELF, out]}")
		}
		text.WriteString("}, ")
	}
	text.WriteString("}}}\n")
}

// rules is what docs/order.md says of a design. It takes from the model only
// which instances there are and which are related, and never sees a plan.
type rules struct {
	// before has what each event directly follows in a deploy.
	before     map[string][]string
	operations map[string]*operationDesign
	// from has the instance that each operation runs from.
	from map[string]string
	// host has each instance's host. A Compute node is its own.
	host map[string]string
}

func (d *design) rules(model *modelv1.Model) *rules {
	r := &rules{map[string][]string{}, map[string]*operationDesign{}, map[string]string{}, map[string]string{}}
	for _, instance := range model.GetNodes() {
		i := slices.IndexFunc(d.nodes, func(node *nodeDesign) bool { return node.name == instance.GetTemplate() })
		r.addNode(instance.GetId(), d.nodes[i])
	}
	for _, instance := range model.GetRelationships() {
		i := slices.IndexFunc(d.links, func(link *linkDesign) bool { return link.name == instance.GetRequirement() })
		r.addLink(instance.GetId(), instance.GetSource(), instance.GetTarget(), d.links[i])
	}
	return r
}

func (r *rules) order(first, then string) { r.before[then] = append(r.before[then], first) }

func (r *rules) addNode(id string, node *nodeDesign) {
	for i, stage := range stages[1:] {
		r.order(id+":"+stages[i], id+":"+stage)
	}
	if node.compute {
		r.host[id] = id
	}
	for name, operation := range node.operations {
		r.addOperation(id+":Standard."+name, id, "Standard."+name, operation)
	}
}

func (r *rules) addLink(id, source, target string, link *linkDesign) {
	if link.hosts {
		r.host[source] = target
	}
	ends, opposite := map[string]string{"source": source, "target": target}, map[string]string{"source": "target", "target": "source"}
	for end, node := range ends {
		for stage, next := range map[string]string{"pre_configure": "configuring", "post_configure": "configured"} {
			step := id + ":Configure." + stage + "_" + end
			r.order(node+":"+stage, step)
			r.order(step, node+":"+next)
			r.addOperation(step, node, stage, link.operations[stage+"_"+end])
		}
		for _, name := range []string{"add_" + opposite[end], "remove_" + opposite[end]} {
			r.order(source+":started", id+":Configure."+name)
			r.order(target+":started", id+":Configure."+name)
			r.addOperation(id+":Configure."+name, node, "started", link.operations[name])
		}
	}
	waits := link.waits
	if waits == nil {
		waits = []stateWait{{"source", "initial", "started"}}
	}
	for _, wait := range waits {
		if wait.reaches != "started" && wait.other != "initial" {
			r.order(ends[opposite[wait.node]]+":"+wait.other, ends[wait.node]+":"+stages[slices.Index(stages, wait.reaches)+1])
		}
	}
}

func (r *rules) addOperation(id, node, stage string, operation *operationDesign) {
	if operation == nil {
		return
	}
	r.operations[id], r.from[id] = operation, node
	if read := operation.reads; read != nil {
		owner, setter := read.name+"_0", "Standard."+read.setter
		if later := owner == node && slices.Index(stages, setter) > slices.Index(stages, stage); !later {
			r.order(owner+":"+setter, id)
		}
	}
}

// follows returns all that comes before an event of a deploy.
func (r *rules) follows(event string) map[string]bool {
	all := map[string]bool{}
	for queue := []string{event}; len(queue) > 0; queue = queue[1:] {
		for _, earlier := range r.before[queue[0]] {
			if !all[earlier] {
				all[earlier], queue = true, append(queue, earlier)
			}
		}
	}
	return all
}

func (r *rules) deadlocked() bool {
	for event := range r.before {
		if r.follows(event)[event] {
			return true
		}
	}
	return false
}

// needs returns each operation of a run, with those that it must wait for.
func (r *rules) needs(teardown bool) map[string][]string {
	needs := map[string][]string{}
	for id := range r.operations {
		if (undone(id) != id) == teardown {
			needs[id] = nil
		}
	}
	for then := range needs {
		earlier := r.follows(undone(then))
		for first := range needs {
			switch {
			case !earlier[undone(first)]:
			case teardown:
				needs[first] = append(needs[first], then)
			default:
				needs[then] = append(needs[then], first)
			}
		}
	}
	return needs
}

func (r *rules) queue(operation string) address.Queue {
	for node := r.from[operation]; node != ""; node = r.host[node] {
		if r.host[node] == node {
			return address.LocalHost
		}
	}
	return address.OrchestratorPool
}
