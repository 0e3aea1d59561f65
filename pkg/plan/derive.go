package plan

import (
	"cmp"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// derivation is a copy of the part of a derived graph that concerns some nodes.
type derivation struct {
	*expansion
	side      string
	originals []*vertex
	// replaced has, for each vertex whose work a substitute's workflows do, the substituted node.
	replaced map[*vertex]*modelv1.Node
}

func (d *derivation) gather(nodes []*modelv1.Node, replacedBy *modelv1.Node) {
	for _, node := range nodes {
		for _, v := range d.derived[d.side][node.GetId()] {
			d.originals, d.replaced[v] = append(d.originals, v), replacedBy
		}
		outer := replacedBy
		if outer == nil && d.lifecycleWorkflows(node, d.side) != nil {
			outer = node
		}
		d.gather(d.nodesInside(node.GetId()), outer)
	}
}

// derive runs the derived deploy or undeploy of some nodes, and returns its end.
// Waits for other nodes are left out: the workflow says when the time has come.
func (x *expansion) derive(c caller, side string, nodes []*modelv1.Node, after *vertex) *vertex {
	d := &derivation{expansion: x, side: side, replaced: map[*vertex]*modelv1.Node{}}
	d.gather(nodes, nil)
	slices.SortFunc(d.originals, func(a, b *vertex) int { return cmp.Compare(a.rank, b.rank) })
	start := c.follow(x.junction(c, side+":begin"), after, modelv1.Branch_BRANCH_ENTER)
	copies, awaited := make(map[*vertex]*vertex, len(d.originals)), map[*vertex]bool{}
	for _, original := range d.originals {
		v := *original
		v.waits, v.followers, v.binds = nil, nil, nil
		for _, wait := range original.waits {
			if on := copies[wait.on]; on != nil {
				v.waitFor(on, wait.why)
				awaited[on] = true
			}
		}
		if len(v.waits) == 0 {
			c.follow(&v, start, modelv1.Branch_BRANCH_UNSPECIFIED)
		}
		copies[original] = x.add(c, &v)
	}
	last, ends := []*vertex{start}, map[*modelv1.Node]*vertex{}
	for _, original := range d.originals {
		v := copies[original]
		if outer := d.replaced[original]; outer != nil {
			if ends[outer] == nil {
				ends[outer] = d.standIn(c, outer, copies)
			}
			c.follow(v, ends[outer], modelv1.Branch_BRANCH_UNSPECIFIED).action = action{}
		}
		if !awaited[v] {
			last = append(last, v)
		}
	}
	return c.follow(x.junction(c, side+":end", after), x.junction(c, side+":done", last...), modelv1.Branch_BRANCH_RETURN)
}

// standIn runs a substitute's workflows as soon as its node is being created or stopped.
func (d *derivation) standIn(c caller, outer *modelv1.Node, copies map[*vertex]*vertex) *vertex {
	own := d.derived[d.side][outer.GetId()]
	last := copies[own[slices.IndexFunc(own, func(v *vertex) bool { return v.milestone && (v.state == creating || v.state == stopping) })]]
	c.site, c.standsFor, c.label = nil, outer.GetId(), strings.TrimPrefix(c.label+"/"+outer.GetId(), "/")
	for _, name := range d.lifecycleWorkflows(outer, d.side) {
		last = d.call(c, outer.GetId(), name, last)
	}
	return last
}

func (p *planner) nodesInside(inside string) []*modelv1.Node {
	if inside == "" {
		return slices.DeleteFunc(slices.Clone(p.model.GetNodes()), func(node *modelv1.Node) bool {
			return node.GetInside() != "" || node.GetSubtopology() != ""
		})
	}
	var nodes []*modelv1.Node
	for _, id := range p.topology.Node(inside).GetSubstitute().GetNodes() {
		nodes = append(nodes, p.topology.Node(id))
	}
	return nodes
}
