package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (d *Deployment) taskID(index uint32) *modelv1.TaskId {
	return &modelv1.TaskId{
		Deployment: d.revision.GetName(), Uid: d.revision.GetUid(),
		Run: d.run, Ticket: d.schedule.attempts[index].GetTicket(), Attempt: d.schedule.attempts[index].GetNumber(),
	}
}

// task returns a step's latest attempt as its agent needs it.
func (d *Deployment) task(index uint32) (*modelv1.Task, error) {
	step := d.plan.GetSteps()[index]
	d = d.viewFor(step)
	operation := plan.Operation(d.graph, step)
	stager := d.stager(step)
	inputs, err := d.inputs(step, stager)
	if err != nil {
		return nil, err
	}
	manifest, err := d.Manifest(step)
	if err != nil {
		return nil, err
	}
	primary := operation.GetImplementation().GetPrimary()
	runner, _ := plan.Runner(d.Model().GetTypes(), primary)
	folder, _ := source.SplitPart(primary.GetFile())
	task := &modelv1.Task{
		Id:        d.taskID(index),
		Queue:     step.GetPlacement().GetQueue(),
		StepId:    step.GetId(),
		Runner:    runner,
		File:      d.pathOf(primary),
		Folder:    folder,
		Container: step.GetPlacement().GetContainer(),
		Manifest:  manifest,
		Revision:  d.revisionOf(step),
		Inputs:    inputs,
		Artifacts: map[string]string{},
		Outputs:   slices.Sorted(maps.Keys(operation.GetOutputs())),
		Timeout:   operation.GetImplementation().GetTimeout(),
	}
	for _, dependency := range operation.GetImplementation().GetDependencies() {
		task.Dependencies = append(task.Dependencies, d.pathOf(dependency))
	}
	stager.equip(task)
	return task, d.forProcessor(task, step)
}

// workspace names what one queue's agents receive of one revision's package.
type workspace struct {
	queue    address.Queue
	revision uint32
}

func (d *Deployment) workspaceOf(step *modelv1.Step) workspace {
	return workspace{address.QueueOf(step.GetPlacement().GetQueue()), d.revisionOf(step)}
}

// Manifest returns the digest of the files that a step runs with.
func (d *Deployment) Manifest(step *modelv1.Step) (string, error) {
	if len(d.manifests) == 0 {
		for _, planned := range d.plan.GetWorkspaces() {
			_, sum, err := digest.Marshal(planned.GetManifest())
			if err != nil {
				return "", err
			}
			d.manifests[workspace{address.QueueOf(planned.GetQueue()), d.revisionOf(planned)}] = sum
		}
	}
	return d.manifests[d.workspaceOf(step)], nil
}

// inputs returns the standard variables, and over them the operation's own inputs.
func (d *Deployment) inputs(step *modelv1.Step, stager *stager) (map[string]*modelv1.Value, error) {
	r := d.read()
	r.stager = stager
	inputs := map[string]*modelv1.Value{}
	for name, text := range d.variables(step) {
		inputs[name] = value.Text(text)
	}
	var missing []error
	definitions := r.inputsOf(step)
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		definition := definitions[name]
		result := r.resolve(definition.GetValue(), definition, fmt.Sprintf("input %q", name))
		if result.unset != nil && definition.GetRequired() {
			missing = append(missing, fmt.Errorf("input %q has no value: %s is not set", name, result.unset))
		}
		inputs[name] = value.OrNull(result.value)
		for instance, peer := range d.peers(step, definition.GetEnd()) {
			theirs := peer.GetInterfaces()[step.GetInterface()].GetOperations()[step.GetOperation()].GetInputs()[name]
			inputs[instance+"_"+name] = value.OrNull(r.resolve(theirs.GetValue(), theirs, fmt.Sprintf("input %q", name)).value)
		}
	}
	return inputs, errors.Join(r.err(), errors.Join(missing...))
}

func (d *Deployment) variables(step *modelv1.Step) map[string]string {
	variables := map[string]string{"DEPLOYMENT_ID": d.revision.GetName().GetName()}
	if d.graph.IsCall(step.GetNode()) {
		return variables
	}
	describe := func(prefix, id string) {
		node := d.graph.Node(id)
		var instances []string
		for _, instance := range d.graph.Instances(node.GetTemplate()) {
			instances = append(instances, instance.GetId())
		}
		variables[prefix+"NODE"] = topology.LocalName(node)
		variables[prefix+"INSTANCE"] = id
		variables[prefix+"INSTANCES"] = strings.Join(instances, ",")
	}
	relationship := d.graph.Relationship(step.GetRelationship())
	if relationship == nil {
		describe("", step.GetNode())
		if host := d.graph.Host(step.GetNode()); host != nil {
			variables["HOST"] = topology.LocalName(host)
		}
		return variables
	}
	describe("SOURCE_", relationship.GetSource())
	describe("TARGET_", relationship.GetTarget())
	variables["SOURCE"], variables["TARGET"] = relationship.GetSource(), relationship.GetTarget()
	variables["SOURCES"] = strings.Join(slices.Sorted(maps.Keys(d.peers(step, modelv1.End_END_SOURCE))), ",")
	variables["TARGETS"] = strings.Join(slices.Sorted(maps.Keys(d.peers(step, modelv1.End_END_TARGET))), ",")
	return variables
}

// peers returns the relationships that differ from the step's only in which
// instance is at the given end, by that instance. The step's own is among them.
func (d *Deployment) peers(step *modelv1.Step, end modelv1.End) map[string]*modelv1.Relationship {
	own := d.graph.Relationship(step.GetRelationship())
	if own == nil || end == modelv1.End_END_UNSPECIFIED {
		return nil
	}
	peers := map[string]*modelv1.Relationship{}
	// The search is from the sources, since a target may have any number of them.
	sources := []*modelv1.Node{d.graph.Node(own.GetSource())}
	if end == modelv1.End_END_SOURCE {
		sources = d.graph.Instances(sources[0].GetTemplate())
	}
	for _, source := range sources {
		for _, other := range d.graph.Outgoing(source.GetId()) {
			switch {
			case other.GetRequirement() != own.GetRequirement():
			case end == modelv1.End_END_TARGET:
				peers[other.GetTarget()] = other
			case other.GetTarget() == own.GetTarget():
				peers[other.GetSource()] = other
			}
		}
	}
	return peers
}
