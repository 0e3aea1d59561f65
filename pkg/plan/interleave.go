package plan

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// interleave orders the teardown and the build against each other. Only the end of an
// old life before its successor is sure to be possible: the rest are wishes, by rank.
func (c *changer) interleave() {
	c.succeed()
	rolling, rolls := c.roll()
	removed := func(v *vertex) bool { return c.nodes[v.node.GetId()] == nil }
	wishes := slices.Concat(
		c.keepProcessors(),
		c.freePaths(),
		c.makeRoom("removed", removed, c.queueOf, func(id string) bool { return c.isWoven(id) && !rolls[id] }),
		c.unlinkFirst(),
		rolling,
		c.makeRoom("removed", removed, func(*vertex) string { return "" }, c.isWoven),
		c.makeRoom("replaced", func(v *vertex) bool { return !removed(v) }, c.queueOf, func(id string) bool { return c.isNew(id) && !rolls[id] }),
		c.followHosts(),
		c.courtesies,
		c.outlast(),
	)
	grant(c.graph, wishes)
}

func (c *changer) isWoven(node string) bool { return c.next.extent.weaves(node) }

// first returns the vertex with which a node of the new model begins.
func (c *changer) first(node string) *vertex {
	if l := c.next.lifecycles[node]; l != nil {
		return l.enters[initial]
	}
	return nil
}

// succeed begins the new life of a node or a relationship once the old one has ended.
func (c *changer) succeed() {
	// A relationship is succeeded by one that replaces it, and by any between its two ends. One that
	// has only been given its id is not held up: that could chain the instances of a tier together.
	unlinks := map[string][]*vertex{}
	ends := func(r *modelv1.Relationship) string {
		return r.GetSource() + " " + r.GetRequirement() + " " + r.GetTarget()
	}
	for _, v := range c.gone {
		if id := v.node.GetId(); v.relationship != nil {
			unlinks[v.owner()] = append(unlinks[v.owner()], v)
			unlinks[ends(v.relationship)] = append(unlinks[ends(v.relationship)], v)
		} else if c.ended[id] == v && c.first(id) != nil {
			c.first(id).waitFor(v, changeReason(id))
		}
	}
	for _, v := range c.next.deploy {
		if v.relationship != nil && c.isNewRelationship(v.relationship) {
			before := unlinks[ends(v.relationship)]
			if c.relationships[v.owner()].GetKind() != kindAdded {
				id := c.standsAs(v.relationship)
				before = slices.Concat(unlinks[id], slices.DeleteFunc(slices.Clone(before), func(old *vertex) bool { return old.owner() == id }))
			}
			for _, old := range before {
				v.waitFor(old, changeReason(v.owner()))
			}
		}
	}
}

// unlinkFirst has a requirement lose the targets that go for good before it gains others.
func (c *changer) unlinkFirst() (wishes []link) {
	requirement := func(v *vertex) string { return v.relationship.GetSource() + "." + v.relationship.GetRequirement() }
	freed := map[string]*vertex{}
	for _, v := range c.gone {
		if v.relationship == nil || !v.action.exists() || c.isNew(v.relationship.GetTarget()) || c.isNew(v.relationship.GetSource()) {
			continue
		}
		key := requirement(v)
		if freed[key] == nil {
			freed[key] = c.joint(key + ":unlinked")
		}
		freed[key].waitFor(v, changeReason(v.owner()))
	}
	for _, v := range c.next.deploy {
		if v.relationship != nil && c.isNewRelationship(v.relationship) {
			wishes = append(wishes, wish(v, freed[requirement(v)], changeReason(requirement(v))))
		}
	}
	return wishes
}

// queueOf names the machine or pool of a vertex's node.
func (c *changer) queueOf(v *vertex) string {
	if v.undoes != nil {
		return c.former.queueOf(v.node).String()
	}
	return c.whole.queueOf(v.node).String()
}

// makeRoom has some nodes wait until those in the same place that go have gone, since they may need their names or ports.
func (c *changer) makeRoom(name string, goes func(*vertex) bool, place func(*vertex) string, waits func(node string) bool) (wishes []link) {
	cleared := map[string]*vertex{}
	for _, v := range c.gone {
		if c.ended[v.node.GetId()] != v || !goes(v) {
			continue
		}
		at := place(v)
		if cleared[at] == nil {
			cleared[at] = c.joint(cmp.Or(at, "everything") + ":" + name)
		}
		cleared[at].waitFor(v, changeReason(v.node.GetId()))
	}
	for _, v := range c.next.deploy {
		if id := v.node.GetId(); len(cleared) > 0 && v == c.first(id) && waits(id) {
			wishes = append(wishes, wish(v, cleared[place(v)], changeReason("what is "+name)))
		}
	}
	return wishes
}

// freePaths has every holder of a deploy_path let go of it before other content is put there.
func (c *changer) freePaths() (wishes []link) {
	type spot struct {
		queue address.Queue
		path  string
	}
	type holding struct {
		digest string
		by     *vertex
	}
	digests := map[*modelv1.Package]map[string]string{}
	each := func(former bool, visit func(spot, holding)) {
		for _, v := range c.graph {
			if !v.action.stages() || v.former != former {
				continue
			}
			model, pkg := c.whole.model, c.whole.pkg
			if former {
				model, pkg = c.former.model, c.stands.GetEditions()[c.stands.revisionOfStep(v)].GetPackage()
			}
			if digests[pkg] == nil {
				digests[pkg] = Digests(pkg, (*modelv1.File).GetDigest)
			}
			for _, a := range StagedArtifacts(model.GetTypes(), v.node) {
				if file := artifact.Path(model.GetRepositories(), a); a.GetDeployPath() != "" {
					visit(spot{address.QueueOf(v.placement.GetQueue()), artifact.Destination(file, a.GetDeployPath())}, holding{digests[pkg][file], v})
				}
			}
		}
	}
	held := map[spot][]holding{}
	each(true, func(at spot, old holding) { held[at] = append(held[at], old) })
	each(false, func(at spot, next holding) {
		for _, old := range held[at] {
			if old.digest != next.digest {
				wishes = append(wishes, wish(next.by, old.by, changeReason(at.path)))
			}
		}
	})
	return wishes
}

// keepProcessors keeps a processor that goes until it has served the nodes that stay.
func (c *changer) keepProcessors() (wishes []link) {
	for _, v := range c.graph {
		processor := v.placement.GetProcessor()
		if !v.former || !v.action.exists() || c.ended[processor] == nil {
			continue
		}
		if up := c.former.lifecycles[processor].enters[started]; v.undoes == nil {
			i := slices.IndexFunc(c.gone, func(down *vertex) bool { return down.undoes == up })
			wishes = append(wishes, wish(c.gone[i], v, processorReason(processor, v.action.processor())))
		}
	}
	return wishes
}

// followHosts has a node wait for the nearest host under it that changes, past those that do not.
func (c *changer) followHosts() (wishes []link) {
	nearest := map[*modelv1.Node]*modelv1.Node{}
	for _, v := range c.next.deploy {
		if v != c.first(v.node.GetId()) {
			continue
		}
		var passed []*modelv1.Node
		host := c.whole.topology.Host(v.node.GetId())
		for host != nil && !c.isWoven(host.GetId()) {
			passed = append(passed, host)
			if known, ok := nearest[host]; ok {
				host = known
				break
			}
			host = c.whole.topology.Host(host.GetId())
		}
		for _, node := range passed {
			nearest[node] = host
		}
		if host != nil && len(passed) > 0 {
			wishes = append(wishes, wish(v, c.next.lifecycles[host.GetId()].enters[started], changeReason(host.GetId())))
		}
	}
	return wishes
}

// outlast keeps a node that stays as it is until what goes has no more need of it.
func (c *changer) outlast() (wishes []link) {
	for _, v := range c.gone {
		if r := v.relationship; r != nil && v.action.exists() {
			wishes = append(wishes, wish(c.first(r.GetSource()), v, changeReason(r.GetId())), wish(c.first(r.GetTarget()), v, changeReason(r.GetId())))
		}
		if c.ended[v.node.GetId()] != v {
			continue
		}
		for _, r := range c.former.topology.Outgoing(v.node.GetId()) {
			wishes = append(wishes, wish(c.first(r.GetTarget()), v, changeReason(v.node.GetId())))
		}
	}
	return slices.DeleteFunc(wishes, func(w link) bool { return w.from == nil || c.isNew(w.from.node.GetId()) })
}
