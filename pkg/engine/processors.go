package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// target returns the identity of the host that a processor acts for, or nil.
func (d *Deployment) target(about *modelv1.Placement) *modelv1.Target {
	if about == nil {
		return nil
	}
	host := d.graph.Node(about.GetCompute())
	if host == nil {
		return &modelv1.Target{Name: cmp.Or(about.GetQueue().GetHost(), about.GetQueue().GetPool())}
	}
	target := &modelv1.Target{Instance: host.GetId(), Name: cmp.Or(host.GetOrigin().GetHost(), topology.LocalName(host))}
	for _, name := range [...]string{"private_address", "public_address"} {
		address := d.read().current(topology.Attribute{Owner: host.GetId(), Name: name}).value.GetText()
		if address != "" && !slices.Contains(target.GetAddresses(), address) {
			target.Addresses = append(target.Addresses, address)
		}
	}
	return target
}

// relay says how a step does its share of an operation: with which runner, what it
// takes from the step before, and what it gives to the next.
func relay(step *modelv1.Step) (runner, takes, gives string) {
	switch step.GetShare() {
	case modelv1.Share_SHARE_FACTS:
		return plan.PuppetFactsRunner, "", plan.PuppetFacts
	case modelv1.Share_SHARE_COMPILE:
		return plan.PuppetCompileRunner, plan.PuppetFacts, plan.PuppetCatalog
	case modelv1.Share_SHARE_APPLY:
		return plan.PuppetApplyRunner, plan.PuppetCatalog, ""
	default:
		return "", "", ""
	}
}

// relayed is where such a text is kept between two steps: among the operation's outputs.
func relayed(step *modelv1.Step, name string) topology.Attribute {
	return topology.Attribute{
		Owner: ownerOf(step), Operation: step.GetInterface() + "." + step.GetOperation(), Name: name,
	}
}

// forProcessor adds to a task what follows from its operation having a processor.
func (d *Deployment) forProcessor(task *modelv1.Task, step *modelv1.Step) error {
	task.Target = d.target(step.GetPlacement().GetAbout())
	runner, takes, gives := relay(step)
	if runner == "" {
		return nil
	}
	task.Runner = runner
	if step.GetShare() != modelv1.Share_SHARE_COMPILE {
		task.File, task.Folder, task.Artifacts, task.Staging = "", "", nil, nil
	}
	if gives != "" {
		task.Outputs = nil
	}
	if takes == "" {
		return nil
	}
	text := d.attribute(relayed(step, takes))
	if value.IsNull(text) {
		return fmt.Errorf("the step before it was skipped, so there is no %s", takes)
	}
	task.Inputs[takes] = text
	return nil
}

// harvestShare is [Deployment.assignments] for any step, one with a share among them.
// A text is dropped once it has been used, so that snapshots do not carry it.
func (d *Deployment) harvestShare(index uint32, result *modelv1.Result) (assignments []*modelv1.Assignment, note string, err error) {
	step := d.plan.GetSteps()[index]
	_, takes, gives := relay(step)
	if gives == "" {
		assignments, note, err = d.viewFor(step).assignments(index, result)
	} else {
		assignments, err = handOn(relayed(step, gives), result)
	}
	if err == nil && takes != "" {
		assignments = append(assignments, &modelv1.Assignment{Target: relayed(step, takes).Reference(), Value: value.Null()})
	}
	return assignments, note, err
}

func handOn(to topology.Attribute, result *modelv1.Result) ([]*modelv1.Assignment, error) {
	var given map[string]string
	if json.Unmarshal(result.GetOutputsFile(), &given) != nil || given[to.Name] == "" {
		return nil, fmt.Errorf("it gave no %s", to.Name)
	}
	return []*modelv1.Assignment{{Target: to.Reference(), Value: value.MarkSensitive(value.Text(given[to.Name]))}}, nil
}
