package plan

import (
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

// provideProcessors returns the graph in order, with each subtopology around its users.
// One copy serves the teardown and the build: the new model's, if that has one.
func (c *changer) provideProcessors() []*vertex {
	graph := c.whole.sorted(c.graph)
	paths, stood := c.whole.subtopologies(), c.formerSubtopologies()
	for _, path := range stood.subtopologies() {
		if !slices.Contains(paths, path) {
			paths = slices.Insert(paths, 0, path)
		}
	}
	for _, path := range paths {
		provider, removal := c.whole, stood.removeLeftovers(path, c.stands)
		if !slices.Contains(c.whole.subtopologies(), path) {
			provider = stood
		}
		graph = append(removal, graph...)
		c.checkUsers(provider, path, graph)
		if graph = c.whole.sorted(provider.provide(path, graph, removal, nil)); graph == nil {
			return nil
		}
		// A copy comes without its waits for what the rest of the run sets.
		grant(graph, slices.DeleteFunc(c.whole.dataWishes(graph), func(w link) bool {
			return w.from.node.GetSubtopology() != path || w.on.node.GetSubtopology() != "" || w.on.former
		}))
		graph = c.whole.sorted(graph)
	}
	if !slices.ContainsFunc(graph, c.isShared) {
		return graph
	}
	for _, v := range graph {
		if c.isShared(v) {
			share(v)
		}
	}
	return c.whole.sorted(graph)
}

func (c *changer) isShared(v *vertex) bool {
	if v.former {
		return c.former.isShared(v)
	}
	return c.whole.isShared(v)
}

// formerSubtopologies returns a planner that has the subtopologies of the standing model, if there are any.
func (c *changer) formerSubtopologies() *planner {
	if !c.former.hasSubtopologies() {
		return c.former
	}
	p := c.stands.planner()
	p.arrange()
	c.adopt(p)
	for _, v := range slices.Concat(p.deploy, p.teardown) {
		v.former = true
	}
	return p
}

// checkUsers refuses a teardown whose processor is no longer in its subtopology.
func (c *changer) checkUsers(provider *planner, path string, graph []*vertex) {
	for _, v := range graph {
		if processor := v.action.processor(); processor.GetTemplate() == path && provider.topology.Node(v.placement.GetProcessor()) == nil {
			c.whole.diagnostics.Errorf(diag.InvalidProcessor, nil, "%s needs the processor %q, which %q no longer has", v.id, processor.GetNode(), path).
				Hintf("keep that node in this change, and remove it in the next")
		}
	}
}
