package convergence_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// design is what a template and its inputs are written from. A node refers only
// to those before it, so there is no cycle.
type design []*node

// node is a node template. One whose name starts with poolPrefix has a count.
type node struct {
	name    string
	compute bool
	variant int // Which of two types it has.
	host    string
	// early has it configured before its host starts.
	early bool
	count int
	// scaled gives the count in the request, as a scale does.
	scaled bool
	// daemon says that it is of no use until it is started, so no edit takes its start away.
	daemon bool
	// byInput takes the properties from the template's inputs.
	byInput    bool
	operations []string
	// These hold version numbers, by property and by operation.
	properties, scripts map[string]int
	// reads has the run-time attribute that an operation is given.
	reads map[string]read
	links []*link
}

type read struct{ node, attribute string }

// link is a requirement other than a host.
type link struct {
	target   string
	dangling bool
	variant  int
	wait     int // An index into stateWaits.
	property int
	// attribute is what its operations read of the target, if anything.
	attribute  string
	operations []string
	scripts    map[string]int
}

const poolPrefix = "pool"

var (
	// readers has the operations that are given each property. Relationships read "offered".
	readers = map[string][]string{
		"create_own": {"create"}, "configure_own": {"configure"}, "start_own": {"start"},
		"tuned": {"create", "modify"}, "shared": {"create", "configure", "start"},
		"offered": nil, "unread": nil,
	}
	// outputs has the attribute that an operation sets.
	outputs = map[string]string{"create": "identity", "configure": "endpoint", "start": "process"}
	undos   = map[string]string{"create": "delete", "start": "stop", "add_target": "remove_target", "add_source": "remove_source"}

	optionalOfLinks = [][]string{
		{"pre_configure_source", "post_configure_target"},
		{"pre_configure_target", "post_configure_source"},
		{"add_source", "remove_source"},
		{"target_changed"},
	}
	stateWaits = []string{
		"",
		"[]",
		"[{node: source, reaches: initial, wait_other: created}]",
		"[{node: source, reaches: configured, wait_other: started}]",
	}
)

func (n *node) isPool() bool { return strings.HasPrefix(n.name, poolPrefix) }

func (n *node) isSingle() bool { return !n.isPool() && !strings.HasPrefix(n.host, poolPrefix) }

func (n *node) has(operation string) bool { return slices.Contains(n.operations, operation) }

func (n *node) linkTo(target string) *link {
	if i := slices.IndexFunc(n.links, func(l *link) bool { return l.target == target }); i >= 0 {
		return n.links[i]
	}
	return nil
}

func (n *node) uses(other string) bool {
	return n.linkTo(other) != nil || slices.ContainsFunc(slices.Collect(maps.Values(n.reads)), func(r read) bool { return r.node == other })
}

// mayHost keeps to hostings in which an instance's host follows from its name.
func (n *node) mayHost(guest *node) bool {
	return !guest.compute && (n.isSingle() || n.isPool() && n.compute && !guest.isPool())
}

func (d design) node(name string) *node {
	if i := slices.IndexFunc(d, func(n *node) bool { return n.name == name }); i >= 0 {
		return d[i]
	}
	return nil
}

func (d design) clone() design {
	var clone design
	for _, original := range d {
		n := *original
		n.properties, n.scripts, n.reads, n.links = maps.Clone(n.properties), maps.Clone(n.scripts), maps.Clone(n.reads), nil
		for _, original := range original.links {
			l := *original
			l.scripts = maps.Clone(l.scripts)
			n.links = append(n.links, &l)
		}
		clone = append(clone, &n)
	}
	return clone
}

// mend drops what an edit has left without meaning.
func (d design) mend() {
	for _, n := range d {
		if host := d.node(n.host); host == nil || !host.mayHost(n) {
			n.host = ""
		}
		sets := func(node, attribute string) bool {
			other := d.node(node)
			return other != nil && slices.ContainsFunc(other.operations, func(op string) bool { return outputs[op] == attribute })
		}
		maps.DeleteFunc(n.reads, func(_ string, r read) bool { return !sets(r.node, r.attribute) })
		n.links = slices.DeleteFunc(n.links, func(l *link) bool { return d.node(l.target) == nil })
		for _, l := range n.links {
			l.dangling = l.dangling && d.node(l.target).isSingle()
			if !sets(l.target, l.attribute) {
				l.attribute = ""
			}
		}
		// It could otherwise wait for something that waits for its host to start.
		n.early = n.early && n.host != "" && len(n.links)+len(n.reads) == 0
	}
}

// designer makes designs, and edits them.
type designer struct {
	*rand.Rand
	names int
	tally tally
}

func pick[T any](r *rand.Rand, items []T) (item T) {
	if len(items) == 0 {
		return item
	}
	return items[r.IntN(len(items))]
}

func (g *designer) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *designer) design(nodes int) design {
	var d design
	for range nodes {
		d = append(d, g.node(d))
		d.mend()
	}
	return d
}

func (g *designer) node(earlier design) *node {
	n := &node{
		compute: g.oneIn(2 + 2*len(earlier)), early: g.oneIn(3), count: 1, scaled: g.oneIn(2), byInput: g.oneIn(2),
		operations: append(g.some([]string{"configure"}, []string{"modify"}, []string{"start", "stop"}), "create", "delete"),
		properties: map[string]int{}, scripts: map[string]int{}, reads: map[string]read{},
	}
	n.daemon = n.has("start")
	g.names++
	if n.name = fmt.Sprint("node", g.names); g.oneIn(3) {
		n.name, n.count = fmt.Sprint(poolPrefix, g.names), 1+g.IntN(3)
	}
	n.host = g.hostFor(n, earlier)
	for _, other := range earlier {
		if g.oneIn(3) {
			n.links = append(n.links, g.link(other))
		}
		if g.oneIn(4) {
			g.read(n, other)
		}
	}
	return n
}

// some returns most of the groups, joined.
func (g *designer) some(groups ...[]string) []string {
	return slices.Concat(slices.DeleteFunc(slices.Clone(groups), func([]string) bool { return g.oneIn(4) })...)
}

func (g *designer) hostFor(n *node, earlier design) string {
	hosts := []string{""}
	for _, other := range earlier {
		if other.mayHost(n) {
			hosts = append(hosts, other.name, other.name)
		}
	}
	return pick(g.Rand, hosts)
}

func (g *designer) attribute() string {
	return outputs[pick(g.Rand, slices.Sorted(maps.Keys(outputs)))]
}

func (g *designer) read(n, other *node) {
	r := read{other.name, g.attribute()}
	// The world takes each operation's read for its own, which no other can bring up to date.
	maps.DeleteFunc(n.reads, func(_ string, earlier read) bool { return earlier == r })
	n.reads[pick(g.Rand, []string{"create", "configure", "configure", "start"})] = r
}

func (g *designer) link(target *node) *link {
	l := &link{
		target: target.name, dangling: g.oneIn(3), wait: max(0, g.IntN(2*len(stateWaits))-len(stateWaits)), scripts: map[string]int{},
		operations: append(g.some(optionalOfLinks...), "add_target", "remove_target"),
	}
	if g.oneIn(2) {
		l.attribute = g.attribute()
	}
	return l
}

// edited returns a copy of a design with a number of edits.
func (g *designer) edited(d design, edits int) design {
	d = d.clone()
	for edits > 0 {
		var edit string
		switch i := g.IntN(len(d)); g.IntN(8) {
		case 0:
			d, edit = g.editTopology(d, i)
		case 1, 2:
			edit = g.editLink(d[i], d[:i])
		default:
			edit = g.editNode(d[i], d[:i])
		}
		if edit != "" {
			d.mend()
			g.tally["edit: "+edit]++
			edits--
		}
	}
	return d
}

func (g *designer) editTopology(d design, i int) (edited design, edit string) {
	if len(d) > 1 && g.oneIn(2) {
		return slices.Delete(d, i, i+1), "remove a node"
	}
	return slices.Insert(d, i+1, g.node(d[:i+1])), "add a node"
}

// editNode names the edit that it made, if the one that it drew applies.
func (g *designer) editNode(n *node, earlier design) string {
	switch kind, other := g.IntN(14), pick(g.Rand, earlier); {
	case kind < 4:
		property := pick(g.Rand, slices.Sorted(maps.Keys(readers)))
		n.properties[property]++
		return "property " + property
	case kind < 6:
		operation := pick(g.Rand, n.operations)
		n.scripts[operation]++
		return "script " + operation
	case kind == 6:
		n.variant = 1 - n.variant
		return "type"
	case kind == 7:
		if host := g.hostFor(n, earlier); host != n.host {
			n.host = host
			return "host"
		}
	case kind == 8 && other != nil:
		g.read(n, other)
		return "read"
	case kind == 9:
		n.operations = toggled(n.operations, "modify")
		return "operation modify"
	case kind == 10 && !n.daemon:
		n.operations = toggled(n.operations, "start", "stop")
		return "operation start"
	case kind > 10 && n.isPool():
		n.count = 1 + (n.count+g.IntN(3))%4
		return "count"
	}
	return ""
}

// toggled returns operations with a group of them added, or taken away.
func toggled(operations []string, group ...string) []string {
	if !slices.Contains(operations, group[0]) {
		return slices.Concat(operations, group)
	}
	return slices.DeleteFunc(slices.Clone(operations), func(operation string) bool { return slices.Contains(group, operation) })
}

func (g *designer) editLink(n *node, earlier design) string {
	l, other := pick(g.Rand, n.links), pick(g.Rand, earlier)
	free := other != nil && n.linkTo(other.name) == nil
	switch kind := g.IntN(9); {
	case kind == 0 && free:
		n.links = slices.Insert(n.links, g.IntN(len(n.links)+1), g.link(other))
		return "add a link"
	case l == nil:
	case kind == 1:
		n.links = slices.DeleteFunc(n.links, func(other *link) bool { return other == l })
		return "remove a link"
	case kind == 2 && free:
		l.target = other.name
		return "link target"
	case kind == 3:
		l.variant = 1 - l.variant
		return "link type"
	case kind == 4:
		l.wait = (l.wait + 1) % len(stateWaits)
		return "link wait"
	case kind == 5:
		l.property++
		return "link property"
	case kind == 6:
		l.operations = toggled(l.operations, pick(g.Rand, optionalOfLinks)...)
		return "link operation"
	case kind > 6:
		l.scripts[pick(g.Rand, l.operations)]++
		return "link script"
	}
	return ""
}
