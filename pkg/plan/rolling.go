package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// The layers of a batch. Where not all of it can keep its turn, the inner ones do.
const (
	ownLayer = iota
	hostedLayer
	relationshipLayer
	layers
)

// batch has the vertices of the instances that change together.
type batch [layers][]*vertex

// roll returns the wishes by which the instances of each template change in batches, and the nodes in those.
func (c *changer) roll() (wishes []link, rolls map[string]bool) {
	rolls = map[string]bool{}
	tiers := c.tiers()
	if len(tiers) == 0 {
		return nil, rolls
	}
	own, related := map[string][]*vertex{}, map[string][]*vertex{}
	for _, v := range c.graph {
		if r := v.relationship; r != nil {
			related[r.GetSource()], related[r.GetTarget()] = append(related[r.GetSource()], v), append(related[r.GetTarget()], v)
		} else if v.node != nil {
			own[v.node.GetId()] = append(own[v.node.GetId()], v)
		}
	}
	var byLayer [layers][]link
	for _, instances := range tiers {
		var batches []batch
		for members := range slices.Chunk(instances, c.batch) {
			var b batch
			for _, member := range members {
				for i, id := range c.withGuests(member) {
					layer := min(i, hostedLayer)
					b[layer], b[relationshipLayer] = append(b[layer], own[id]...), append(b[relationshipLayer], related[id]...)
					rolls[id] = true
				}
			}
			batches = append(batches, b)
		}
		for layer, more := range c.takeTurns(instances[0].GetTemplate(), batches) {
			byLayer[layer] = append(byLayer[layer], more...)
		}
	}
	return slices.Concat(byLayer[:]...), rolls
}

// tiers returns the instances that change of each template with more than a batch of them, hosts first.
func (c *changer) tiers() [][]*modelv1.Node {
	announced := map[string]bool{}
	for _, v := range c.next.deploy {
		if v.relationship != nil && v.action.exists() && !c.isNewRelationship(v.relationship) {
			announced[v.relationship.GetSource()] = true
		}
	}
	var tiers [][]*modelv1.Node
	index := map[string]int{}
	for _, node := range c.whole.model.GetNodes() {
		id := node.GetId()
		if c.nodes[id].GetKind() == kindAdded || !c.isWoven(id) && !announced[id] || c.stands.State(id) < starting {
			continue
		}
		if _, ok := index[node.GetTemplate()]; !ok {
			index[node.GetTemplate()], tiers = len(tiers), append(tiers, nil)
		}
		tiers[index[node.GetTemplate()]] = append(tiers[index[node.GetTemplate()]], node)
	}
	tiers = slices.DeleteFunc(tiers, func(instances []*modelv1.Node) bool { return len(instances) <= c.batch })
	depths := map[*modelv1.Node]int{}
	for _, instances := range tiers {
		// What an earlier run left half-done goes first, so that no more than a batch is ever down.
		slices.SortStableFunc(instances, func(a, b *modelv1.Node) int { return cmp.Compare(c.health(a), c.health(b)) })
		for host := instances[0]; host != nil; host = c.whole.topology.Host(host.GetId()) {
			depths[instances[0]]++
		}
	}
	slices.SortStableFunc(tiers, func(a, b []*modelv1.Node) int { return cmp.Compare(depths[a[0]], depths[b[0]]) })
	return tiers
}

func (c *changer) health(node *modelv1.Node) int {
	if c.stands.State(node.GetId()) == started {
		return 1
	}
	return 0
}

// withGuests returns a node's id, and then those of all that it hosts or has inside it, before or after.
func (c *changer) withGuests(node *modelv1.Node) []string {
	ids, seen := []string{node.GetId()}, map[string]bool{node.GetId(): true}
	add := func(id string) {
		if !seen[id] {
			ids, seen[id] = append(ids, id), true
		}
	}
	for i := 0; i < len(ids); i++ { //nolint:intrange // ids grows meanwhile
		for _, p := range []*planner{c.whole, c.former} {
			for _, r := range p.topology.Incoming(ids[i]) {
				if p.topology.Host(r.GetSource()).GetId() == ids[i] {
					add(r.GetSource())
				}
			}
			for _, inner := range p.topology.Node(ids[i]).GetSubstitute().GetNodes() {
				add(inner)
			}
		}
	}
	return ids
}

// takeTurns puts a gate after each batch, for the next to wait at.
func (c *changer) takeTurns(template string, batches []batch) (wishes [layers][]link) {
	why := &reason{rule: modelv1.WaitRule_WAIT_RULE_ROLLING, subject: template}
	var previous *vertex
	for i, b := range batches[1:] {
		gate := c.joint(fmt.Sprintf("%s:batch %d", template, i+1))
		if previous != nil {
			gate.waitFor(previous, why)
		}
		for layer := range layers {
			for _, v := range lastOf(batches[i][layer]) {
				if layer == ownLayer {
					gate.waitFor(v, why) // Nothing has to wait for a gate, so this closes no cycle.
				} else {
					wishes[layer] = append(wishes[layer], wish(gate, v, why))
				}
			}
			for _, v := range firstOf(b[layer]) {
				wishes[layer] = append(wishes[layer], wish(v, gate, why))
			}
		}
		previous = gate
	}
	return wishes
}

// firstOf returns the vertices with which the teardown in a part begins, and those with which its build does.
func firstOf(part []*vertex) []*vertex {
	within := make(map[*vertex]bool, len(part))
	for _, v := range part {
		within[v] = true
	}
	return slices.DeleteFunc(slices.Clone(part), func(v *vertex) bool {
		return slices.ContainsFunc(v.waits, func(wait edge) bool {
			return within[wait.on] && (wait.on.undoes == nil) == (v.undoes == nil)
		})
	})
}

// warnOfOutages names the templates of which more than a batch is replaced at one time. It
// goes through the graph in order, which has each teardown as early as it can be.
func (c *changer) warnOfOutages(graph []*vertex) {
	down, most := map[string]int{}, map[string]int{}
	for _, v := range graph {
		id, template := v.node.GetId(), v.node.GetTemplate()
		if c.nodes[id].GetKind() != kindReplaced || c.stands.State(id) != started || isOutside(v.node) || !v.milestone {
			continue
		}
		if v.former && v.state == stopping {
			down[template]++
			most[template] = max(most[template], down[template])
		} else if !v.former && v.state == started {
			down[template]--
		}
	}
	for template, count := range most {
		if count > c.batch {
			c.whole.diagnostics.Warnf(diag.BatchExceeded, c.whole.topology.Instances(template)[0].GetRange(),
				"%d instances of %q will be down at once, though the batch is %d", count, template, c.batch).
				Hintf("they have to go before something that they share is replaced or removed; if that is not their host, change it in an update of its own")
		}
	}
}
