package providertest

import (
	"reflect"
	"slices"
	"strings"
)

// checkNeighbours has two deployments whose names, and whose nodes' names, are the same.
func checkNeighbours(a *trial) {
	ours, theirs := a.newSite(), a.newSite()
	theirs.build()
	before, objects := theirs.made, a.objects()
	remove := func(when string) {
		for _, step := range slices.Backward(ours.steps()) {
			ours.undo(step)
		}
		a.expectObjects(when, objects)
		a.expectOpen(when, opening(theirs.port, 80, office))
	}
	ours.expectNoMachine("machine")
	remove("after deleting what was never made")

	ours.build()
	if ours.Front.ID == theirs.Front.ID || ours.Machine.ID == theirs.Machine.ID || ours.Volume == theirs.Volume || ours.Address.ID == theirs.Address.ID {
		a.t.Fatalf("two deployments share an object:\n%+v\n%+v", ours.made, theirs.made)
	}
	remove("after deleting one of two deployments")
	theirs.build()
	if !reflect.DeepEqual(theirs.made, before) {
		a.t.Errorf("the other deployment has become\n%+v, from\n%+v", theirs.made, before)
	}
}

// checkSimilarNames has nodes that a cloud's rules for names and tags could confuse.
func checkSimilarNames(a *trial) {
	s, long := a.newSite(), strings.Repeat("long", 30)
	nodes := map[string]string{}
	for _, node := range []string{"disk-1", "Disk-1", "disk_1", "disk[1]", "disk", "part/disk é*&'", long + "a", long + "b"} {
		s.do(s.extra(s.volume(node)))
		if other, taken := nodes[s.Volume.ID]; taken {
			a.t.Errorf("the nodes %q and %q share a volume", other, node)
		}
		nodes[s.Volume.ID] = node
	}
	for id, node := range nodes {
		if s.do(s.volume(node)); s.Volume.ID != id {
			a.t.Errorf("the volume of %q has become %q, from %q", node, s.Volume.ID, id)
		}
		s.undo(s.volume(node))
	}
}
