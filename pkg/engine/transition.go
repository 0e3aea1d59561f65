package engine

import (
	"cmp"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	added    = modelv1.ChangeKind_CHANGE_KIND_ADDED
	replaced = modelv1.ChangeKind_CHANGE_KIND_REPLACED
	removed  = modelv1.ChangeKind_CHANGE_KIND_REMOVED
)

// transition relates what stood when a change began to the change's model. An id
// may mean one relationship or call before, and another after.
type transition struct {
	former *topology.Graph
	// By the ids that stood: the attributes then, and those that former steps have set.
	stood, undone attributes
	// planned has the attributes that hold from the start of a node's life.
	planned attributes
	// What is replaced or removed, by the id that stood, and its former steps.
	leaving map[string]*modelv1.Change
	down    map[string][]uint32
	// What the model has and the difference lists, and its other steps.
	coming map[string]*modelv1.Change
	up     map[string][]uint32
	// renamed has the model's id for each relationship or call that stood under another.
	renamed map[string]string
	// calls has, for each call of the model, the equal one that stood, or "".
	calls map[string]string
}

func newTransition(documents Documents) *transition {
	t := &transition{
		former: topology.New(documents.formerModel()), stood: attributes{}, undone: attributes{}, planned: attributes{},
		leaving: map[string]*modelv1.Change{}, down: map[string][]uint32{},
		coming: map[string]*modelv1.Change{}, up: map[string][]uint32{},
		renamed: map[string]string{},
	}
	t.planned.set(documents.Plan.GetAttributes())
	for _, change := range changesOf(documents.Difference) {
		if kind := change.GetKind(); kind == replaced || kind == removed {
			t.leaving[formerID(change)] = change
		}
		if change.GetKind() != removed {
			t.coming[change.GetId()] = change
		}
		if change.GetWas() != "" {
			t.renamed[change.GetWas()] = change.GetId()
		}
	}
	for i, step := range documents.Plan.GetSteps() {
		if step.GetHook() {
			continue
		}
		steps := t.up
		if step.GetFormer() {
			steps = t.down
		}
		steps[ownerOf(step)] = append(steps[ownerOf(step)], uint32(i))
	}
	t.calls = plan.MatchCalls(t.former.Model(), documents.Model)
	for id, was := range t.calls {
		if was != "" && was != id {
			t.renamed[was] = id
		}
	}
	return t
}

func changesOf(difference *modelv1.Difference) []*modelv1.Change {
	return slices.Concat(difference.GetNodes(), difference.GetRelationships())
}

func formerID(change *modelv1.Change) string { return cmp.Or(change.GetWas(), change.GetId()) }

func ownerOf(step *modelv1.Step) string { return cmp.Or(step.GetRelationship(), step.GetNode()) }

// origin returns the id under which something of the model stood, unless it is
// new or has begun a new life.
func (d *Deployment) origin(id string) (was string, ok bool) {
	if was, isCall := d.change.calls[id]; isCall {
		return was, was != ""
	}
	switch change := d.change.coming[id]; {
	case change == nil:
		return id, d.change.leaving[id] == nil || d.graph.Relationship(id) == nil
	case change.GetKind() == added, change.GetKind() == replaced && d.renewed(id):
		return "", false
	default:
		return formerID(change), true
	}
}

// renewed reports whether a node or a relationship stands as the model has it:
// one of its build steps may have begun, or it needs none.
func (d *Deployment) renewed(id string) bool {
	change := d.change.coming[id]
	if change == nil {
		return has(d.graph, id)
	}
	steps, kind := d.operationsAmong(d.change.up[id]), change.GetKind()
	r := d.graph.Relationship(id)
	switch {
	case slices.ContainsFunc(steps, d.began):
		return true
	case r == nil && kind == added:
		return true
	case r == nil && kind == replaced:
		machine := d.newMachineOf(id)
		return d.builtState(id) > initial || machine != "" && d.renewed(machine) && d.takenDown(id)
	case r == nil:
		return d.allDone(steps) && d.allDone(d.operationsAmong(d.change.down[id]))
	case kind != added && kind != replaced:
		return d.allDone(steps)
	case kind == replaced && !d.takenDown(formerID(change)):
		return false
	}
	if machine := d.newMachineOf(r.GetSource()); machine != "" && !d.renewed(machine) {
		return false
	}
	// A node's new life has the new relationships from its start, or it would have no host.
	source := d.change.coming[r.GetSource()].GetKind()
	return d.renewed(r.GetSource()) && (source == added || source == replaced || len(steps) == 0)
}

// newMachineOf returns the machine that a port is bound to, if the change replaces it, or "".
// A machine's ports say which NICs it has, so on record they change when it does.
func (d *Deployment) newMachineOf(port string) string {
	if machine := plan.BoundMachine(d.graph, port); d.change.coming[machine].GetKind() == replaced {
		return machine
	}
	return ""
}

// takenDown reports whether something that stood, and is to be replaced or removed, is gone.
func (d *Deployment) takenDown(was string) bool {
	steps, r := d.change.down[was], d.change.former.Relationship(was)
	if done := d.allDone(steps); r == nil || !done {
		return done
	}
	// A node's teardown needs its relationships, to be placed and ordered. A machine's needs its ports' too.
	stays := func(node string) bool { return d.change.leaving[node] != nil && !d.takenDown(node) }
	switch source := r.GetSource(); {
	case stays(source), stays(plan.BoundMachine(d.change.former, source)):
		return false
	case len(d.operationsAmong(steps)) > 0 || d.change.leaving[source] != nil:
		return true
	default:
		return !stays(r.GetTarget()) && (d.graph.Node(source) == nil || d.renewed(source))
	}
}

func (d *Deployment) operationsAmong(steps []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(steps), func(index uint32) bool { return plan.IsMilestone(d.plan.GetSteps()[index]) })
}

func (d *Deployment) allDone(steps []uint32) bool {
	return !slices.ContainsFunc(steps, func(index uint32) bool { return !done(d.schedule.steps[index].state) })
}

// viewFor returns the deployment as a step sees it, for reading only. A former
// step sees what stood.
func (d *Deployment) viewFor(step *modelv1.Step) *Deployment {
	if d.change == nil || !step.GetFormer() {
		return d
	}
	view := d.asItStood()
	view.attributes, view.beneath = d.change.undone, func(key topology.Attribute) *modelv1.Value { return d.change.stood[key] }
	return view
}

// asItStood returns the deployment as it was when its change began, for reading only.
func (d *Deployment) asItStood() *Deployment {
	view := *d
	view.graph, view.attributes, view.beneath = d.change.former, d.change.stood, nil
	// The checks are for what is built. They must not keep anything from going.
	view.checks = map[topology.Attribute][]int{}
	return &view
}

// attribute returns the value that was set at run time, or nil.
func (d *Deployment) attribute(key topology.Attribute) *modelv1.Value {
	if v := d.attributes[key]; v != nil || d.beneath == nil {
		return v
	}
	return d.beneath(key)
}

// inherited returns what an attribute of the model has from before the change.
func (d *Deployment) inherited(key topology.Attribute) *modelv1.Value {
	before, stood := key, false
	if before.Owner, stood = d.origin(key.Owner); !stood {
		return d.change.planned[key]
	}
	v := cmp.Or(d.change.undone[before], d.change.stood[before])
	// What is planned for a node that has started can only be meant to take the place of what it has.
	withdrawn := d.change.planned[key] != nil && d.change.coming[key.Owner].GetKind() == modelv1.ChangeKind_CHANGE_KIND_CHANGED
	if v == nil || withdrawn || d.mirrors(v, before, key) {
		return d.change.planned[key]
	}
	return v
}

// mirrors reports whether v only repeats a value of the template that has changed.
func (d *Deployment) mirrors(v *modelv1.Value, before, key topology.Attribute) bool {
	if change := d.change.coming[key.Owner]; change == nil || change.GetKind() == replaced {
		return false
	}
	was, is := d.change.former.Initial(before.Reference()), d.graph.Initial(key.Reference())
	return !value.IsNull(was) && !value.IsNull(is) && value.Equal(v, was) && !value.Equal(was, is)
}

// assign keeps what a step has set.
func (d *Deployment) assign(step *modelv1.Step, assignments []*modelv1.Assignment) {
	if d.change == nil || !step.GetFormer() {
		d.attributes.set(assignments)
		return
	}
	d.change.undone.set(assignments)
	for _, assignment := range assignments {
		// It is later than anything that this run has set on what stays.
		if key := topology.AttributeOf(assignment.GetTarget()); d.change.leaving[key.Owner] == nil {
			key.Owner = cmp.Or(d.change.renamed[key.Owner], key.Owner)
			delete(d.attributes, key)
		}
	}
}

// moved reports whether the change has given any of the attributes another value.
func (d *Deployment) moved(references []*modelv1.Reference) bool {
	then, now := d.asItStood().read(), d.read()
	return slices.ContainsFunc(references, func(reference *modelv1.Reference) bool {
		key := topology.AttributeOf(reference)
		before := key
		before.Owner = cmp.Or(d.change.coming[key.Owner].GetWas(), d.change.calls[key.Owner], key.Owner)
		return !value.Equal(partOf(then.current(before).value, reference), partOf(now.current(key).value, reference))
	})
}

func partOf(whole *modelv1.Value, reference *modelv1.Reference) *modelv1.Value {
	part, err := value.Descend(value.OrNull(whole), reference.GetPath())
	if err != nil {
		return value.Null()
	}
	return value.OrNull(part)
}

// needless reports whether a conditional step has no cause to run.
func (d *Deployment) needless(index uint32) bool {
	step := d.plan.GetSteps()[index]
	if d.change == nil || d.began(index) || d.moved(step.GetIfChanged()) {
		return false
	}
	// What has been stopped is started again, even if the value has since gone back.
	return step.GetFormer() || step.GetState() != starting || d.State(step.GetNode()) == started
}
