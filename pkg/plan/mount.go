package plan

import (
	"path"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	// mountRunner is the runner of the operations that mount a cloud's volume on its machine.
	mountRunner = "mount"
	// mountInterface is what those operations are listed under.
	mountInterface = "Mount"
)

// mountsItself reports whether a relationship's own operations are left to prepare its volume.
func (p *planner) mountsItself(r *modelv1.Relationship) bool {
	return p.relationshipAction(r, "add_target").exists() || p.relationshipAction(r, "add_source").exists()
}

// mountActions returns what mounts the volume that a provider attaches, and what unmounts
// it, where there is a need. backing is the machine's. A container is made with its mounts.
func (p *planner) mountActions(r *modelv1.Relationship, backing *modelv1.Backing) (mount, unmount action) {
	if !attaches(p.topology, r, backing) || backing.GetKind() == ComputeDocker || p.mountsItself(r) {
		return action{}, action{}
	}
	named := func(name string) action { return action{mountInterface, name, mountOperation(p.topology, r, name)} }
	return named("add_target"), named("remove_target")
}

// mount adds the step that mounts a volume.
func (p *planner) mount(r *modelv1.Relationship) {
	if do, undo := p.mountActions(r, p.backings[r.GetSource()]); do.exists() && p.extent.wants(r, do) {
		p.addLink(r, r.GetSource(), do, undo)
	}
}

// mountOperation is made anew from the model, since a plan holds none of its values.
func mountOperation(g *topology.Graph, r *modelv1.Relationship, name string) *modelv1.Operation {
	inputs := map[string]*modelv1.Value{
		"action": value.Text("unmount"), "location": r.GetProperties()["location"],
		"device": value.Ref(&modelv1.Reference{Owner: r.GetId(), Name: "device"}),
	}
	if name == "add_target" {
		inputs["action"], inputs["blank"] = value.Text("mount"), value.Bool(isMadeEmpty(g.Node(r.GetTarget())))
	}
	return builtInOperation(mountRunner, g.Node(r.GetSource()), inputs)
}

func isMadeEmpty(volume *modelv1.Node) bool {
	lacks := func(name string) bool {
		v := volume.GetProperties()[name]
		return value.Known(v) && v.GetText() == ""
	}
	return !isOutside(volume) && lacks("volume_id") && lacks("snapshot_id")
}

// checkLocation refuses a place where Tutti cannot mount a volume. taken has those of the machine's other volumes.
func (c cloudChecker) checkLocation(r *modelv1.Relationship, taken map[string]bool) {
	location := r.GetProperties()["location"]
	if !value.IsText(location) || c.backing.GetKind() != ComputeDocker && c.mountsItself(r) {
		return
	}
	place := path.Clean(location.GetText())
	switch {
	case !path.IsAbs(place) || place == "/":
		c.refuse(location, "cannot mount a volume at %s", value.Describe(location)).Hintf("give the absolute path of a folder, such as /data")
	case taken[place]:
		c.refuse(location, "mounts two volumes at %s", value.Describe(location))
	}
	taken[place] = true
}
