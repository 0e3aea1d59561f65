package cloud

import (
	"context"
	"errors"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Change is a plan that has not begun, and what it starts from.
type Change struct {
	// UID is the deployment's.
	UID      string
	Model    *modelv1.Model
	Plan     *modelv1.Plan
	Standing *modelv1.Standing
}

// Opener opens an account, and returns with it what hides its secrets in a text.
type Opener func(ctx context.Context, account string) (p provider.Provider, mask func(string) string, err error)

// Check reports what providers would refuse to make only after the change has torn
// something down. A step that reads what only the run can tell is left to the run.
func Check(ctx context.Context, change Change, open Opener) ([]*modelv1.Diagnostic, error) {
	steps := change.Plan.GetSteps()
	makes := func(s *modelv1.Step) bool { return !s.GetFormer() && hasObject(s) }
	tearsDown := func(s *modelv1.Step) bool { return s.GetFormer() && !plan.IsMilestone(s) }
	if !slices.ContainsFunc(steps, makes) || !slices.ContainsFunc(steps, tearsDown) {
		return nil, nil
	}
	r := &rehearsal{Change: change, forecast: newForecast(change), accounts: map[string]*account{}, refused: map[string]bool{}}
	for _, step := range steps {
		if !makes(step) {
			continue
		}
		a, err := r.account(ctx, step.GetBacking().GetAccount(), open)
		if err != nil {
			return nil, err
		}
		if !r.check(ctx, step, a) {
			break
		}
	}
	return r.diagnostics.All(), nil
}

// hasObject reports whether a step has a provider create or delete a node's object.
func hasObject(s *modelv1.Step) bool {
	return s.GetBacking().GetAccount() != "" && (s.GetOperation() == "create" || s.GetOperation() == "delete")
}

// rehearsal goes through the steps of a change in their order.
type rehearsal struct {
	Change
	*forecast
	accounts map[string]*account
	// refused has the node templates that have been reported.
	refused     map[string]bool
	diagnostics diag.List
}

type account struct {
	provider provider.Provider
	checker  provider.Checker
	mask     func(string) string
}

func (r *rehearsal) account(ctx context.Context, name string, open Opener) (*account, error) {
	if a := r.accounts[name]; a != nil {
		return a, nil
	}
	p, mask, err := open(ctx, name)
	if err != nil {
		return nil, err
	}
	// What a create that failed has left is taken up by its repeat, and must not count twice.
	var going []provider.Owner
	seen := map[string]bool{}
	for _, step := range r.Plan.GetSteps() {
		if hasObject(step) && !seen[step.GetNode()] {
			seen[step.GetNode()], going = true, append(going, provider.Owner{UID: r.UID, Node: step.GetNode()})
		}
	}
	r.accounts[name] = &account{p, p.Checker(going), mask}
	return r.accounts[name], nil
}

// check reports whether it is worth going on: a cloud that does not answer would fail each step.
func (r *rehearsal) check(ctx context.Context, step *modelv1.Step, a *account) bool {
	operation := plan.Operation(r.graph, step)
	inputs, known := r.inputs(operation)
	check := actions[text(inputs["action"])].check
	if check == nil || !known {
		return true
	}
	inputs["INSTANCE"] = value.Text(step.GetNode())
	j := &job{task: &modelv1.Task{Id: &modelv1.TaskId{Uid: r.UID}, Inputs: inputs}, provider: a.provider, outputs: map[string]any{}}
	err := check(j, ctx, a.checker)
	if err == nil {
		r.expect(operation, j.outputs)
		return true
	}
	node, name := r.graph.Node(step.GetNode()), step.GetBacking().GetAccount()
	format, answered := "the provider %s cannot make node %q: %s", true
	if !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, fault.ErrRefused) && !errors.Is(err, fault.ErrNotFound) {
		format, answered = "the provider %s cannot tell whether it can make node %q: %s", false
	}
	if !r.refused[node.GetTemplate()] {
		r.refused[node.GetTemplate()] = true
		r.diagnostics.Errorf(diag.InvalidCloudNode, node.GetRange(), format, name, topology.LocalName(node), a.mask(err.Error())).
			Hintf("nothing has been torn down")
	}
	return answered
}
