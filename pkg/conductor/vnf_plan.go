package conductor

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/engine"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	nfvv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/nfv/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/vnfm"
)

// vnfAuthor is who a VNF's history says has made its revisions.
const vnfAuthor = "VNF manager"

// vnfDraft is a run that has been planned, and of which nothing is stored.
type vnfDraft struct {
	*prepared
	// standing is nil for a deploy, and difference for all but a change.
	standing   *modelv1.Standing
	difference *modelv1.Difference
	start      func() (*modelv1.Summary, error)
}

// vnfPlanner plans one piece of work, from one state of its deployment.
type vnfPlanner struct {
	*Conductor
	name address.Deployment
	// d is nil, or has been removed, unless the VNF has been instantiated.
	d    *engine.Deployment
	work vnfm.Work
}

// drafting gives use the work's draft, or nil if there is nothing to run. It does
// so again if the inventory has moved before the draft could start.
func (e vnfEngine) drafting(ctx context.Context, name address.Deployment, d *engine.Deployment, work vnfm.Work, use func(*vnfDraft) error) error {
	p := vnfPlanner{e.Conductor, name, d, work}
	exists := d != nil && !engine.Removed(d.Summary())
	onlyHooks := work.Operation == nfvv1.Operation_OPERATION_MODIFY_INFO && !work.Reconfigures
	uid, draft := uidOf(name, runID(work)), p.deploying
	if exists {
		uid = d.Revision().GetUid()
	}
	switch {
	case onlyHooks && (!exists || work.Undo || work.Shape == nil), !exists && work.Shape == nil:
		return use(nil)
	case !exists && work.Operation != nfvv1.Operation_OPERATION_INSTANTIATE:
		return fault.Newf(fault.ErrInvalid, "the deployment %q has been removed: terminate the VNF, and instantiate it again", name.Name)
	case !exists:
	case work.Shape == nil, onlyHooks, work.Operation == nfvv1.Operation_OPERATION_OPERATE:
		draft = p.onStanding
	default:
		// That includes an instantiation over what a failed one has left.
		draft = p.changing
	}
	return e.untilReserved(ctx, name.Project, uid, func(snapshot *inventoryv1.Inventory) error {
		drafted, err := draft(ctx, snapshot)
		if err == nil {
			err = p.finish(ctx, drafted)
		}
		if err != nil {
			return err
		}
		if onlyHooks && len(drafted.plan.GetSteps()) == 0 {
			return use(nil)
		}
		return use(drafted)
	})
}

func (p vnfPlanner) deploying(ctx context.Context, snapshot *inventoryv1.Inventory) (*vnfDraft, error) {
	uid := uidOf(p.name, runID(p.work))
	request := &orchestratorv1.DeployRequest{Package: &modelv1.Package{}, Options: scoped(&modelv1.PlanOptions{Compute: p.work.Account}, uid)}
	if err := p.store.GetMessage(ctx, p.work.Instance.GetPackage(), request.GetPackage()); err != nil {
		return nil, err
	}
	ready, err := p.prepare(ctx, p.name.Project, request, p.work.Shape, snapshot, nil)
	return &vnfDraft{prepared: &ready, start: func() (*modelv1.Summary, error) {
		asked := remembered(nil, nil, ready.model)
		asked.Vnf = p.work.Shape
		return p.launch(ctx, p.name, &enginev1.Revision{
			Name: p.name.Proto(), Uid: uid, Number: 1, Options: request.GetOptions(),
			Time: timestamppb.Now(), Reason: p.verb(), Author: vnfAuthor,
		}, asked, ready)
	}}, err
}

func (p vnfPlanner) changing(ctx context.Context, snapshot *inventoryv1.Inventory) (_ *vnfDraft, err error) {
	if undeploying(p.d) {
		return nil, p.halfRemoved()
	}
	c := &changer{Conductor: p.Conductor, name: p.name, d: p.d, author: vnfAuthor}
	if c.stands, err = p.standing(ctx, p.d); err != nil {
		return nil, err
	}
	c.request = &changev1.ChangeRequest{Id: runID(p.work), Kind: &changev1.ChangeRequest_Update{Update: &changev1.Update{}}}
	if p.work.Operation == nfvv1.Operation_OPERATION_HEAL && !p.work.Undo {
		c.request.Kind = &changev1.ChangeRequest_Heal{Heal: &changev1.Heal{Nodes: p.toHeal(c.stands)}}
	}
	if c.intent, err = p.intentOf(ctx, p.d.Revision(), c.request); err != nil {
		return nil, err
	}
	c.intent.verb, c.intent.reason, c.intent.asked.Vnf = p.verb(), p.verb(), p.work.Shape
	if p.work.Account != "" {
		c.intent.options.Compute = p.work.Account
	}
	if c.intent.pkg, err = p.store.Package(ctx, p.work.Instance.GetPackage()); err != nil {
		return nil, err
	}
	o, err := c.workOut(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	if o.plan != nil {
		err = c.checkInventory(ctx, o)
	}
	return &vnfDraft{&o.prepared, o.standing, o.difference, func() (*modelv1.Summary, error) { return c.start(ctx, o) }}, err
}

// toHeal returns the VNFCs that the work names, or else all.
func (p vnfPlanner) toHeal(standing *modelv1.Standing) (ids []string) {
	if len(p.work.Heal) > 0 {
		return p.work.Heal
	}
	for _, resource := range existing(standing) {
		if resource.GetKind() == nfvv1.ResourceKind_RESOURCE_KIND_COMPUTE {
			ids = append(ids, resource.GetId())
		}
	}
	return ids
}

// onStanding plans the runs that make no new revision.
func (p vnfPlanner) onStanding(ctx context.Context, _ *inventoryv1.Inventory) (*vnfDraft, error) {
	standing, err := p.standing(ctx, p.d)
	if err != nil {
		return nil, err
	}
	ready := &prepared{plan: &modelv1.Plan{Workflow: modelv1.Workflow_WORKFLOW_NAMED}}
	switch {
	case p.work.Shape == nil:
		ready.plan, ready.diagnostics = plan.Undeploy(standing)
	case undeploying(p.d):
		return nil, p.halfRemoved()
	case p.work.Operation != nfvv1.Operation_OPERATION_OPERATE:
	case !isWhole(standing):
		return nil, fault.Newf(fault.ErrInvalid, "an operation that failed has left the VNF unfinished: scale, heal or terminate it")
	default:
		ready.plan, ready.diagnostics = plan.Power(standing, !p.work.Stopped)
	}
	return &vnfDraft{prepared: ready, standing: standing, start: func() (_ *modelv1.Summary, err error) {
		begin := &enginev1.Begin{Revision: p.d.Revision(), Events: p.d.Events(), Inputs: ready.given, Forced: p.work.Forceful && p.work.Shape == nil}
		if begin.Plan, err = p.putPlan(ctx, ready.plan); err != nil {
			return nil, err
		}
		return p.beginFrom(ctx, p.name, standing, nil, p.d.Documents().Model, begin)
	}}, nil
}

func (p vnfPlanner) halfRemoved() error {
	return fault.Newf(fault.ErrInvalid, "the VNF has been removed in part: terminate it, or use `tutti undeploy --force %s`", p.name.Name)
}

// isWhole reports whether each node has been built and configured, and can so be stopped and started.
func isWhole(standing *modelv1.Standing) bool {
	return !slices.ContainsFunc(standing.GetModel().GetNodes(), func(node *modelv1.Node) bool {
		state := standing.GetStates()[node.GetId()]
		return node.GetSubtopology() == "" && (state < modelv1.NodeState_NODE_STATE_CONFIGURED || state > modelv1.NodeState_NODE_STATE_STOPPED)
	})
}

// finish makes a draft's plan that of this work, or says why it cannot run.
func (p vnfPlanner) finish(ctx context.Context, draft *vnfDraft) error {
	if draft.plan == nil {
		return unplannable(draft.diagnostics)
	}
	draft.plan.Request, draft.plan.Earlier = runID(p.work), runsOf(p.d)
	if workflow := draft.plan.GetWorkflow(); workflow == modelv1.Workflow_WORKFLOW_CHANGE || plan.OnRequest(workflow) {
		draft.plan.Name = p.verb()
	}
	if draft.standing != nil && !plan.OnRequest(draft.plan.GetWorkflow()) {
		plan.Wake(draft.plan, draft.standing)
	}
	if p.work.Undo {
		return nil
	}
	if diagnostics := p.addHooks(draft); diag.HasErrors(diagnostics) {
		return unplannable(diagnostics)
	}
	if err := p.setDeadline(draft); err != nil {
		return err
	}
	return p.checkPool(ctx, draft.plan)
}

// checkPool refuses a plan that would wait for ever. A forced teardown gives such steps up.
func (p vnfPlanner) checkPool(ctx context.Context, planned *modelv1.Plan) error {
	at := slices.IndexFunc(planned.GetSteps(), func(step *modelv1.Step) bool {
		return address.QueueOf(step.GetPlacement().GetQueue()) == address.OrchestratorPool
	})
	if at < 0 || p.embedded || p.work.Forceful && p.work.Shape == nil {
		return nil
	}
	pools, err := p.fleet.Pools(ctx, p.name.Project)
	if err != nil || slices.Contains(pools, address.OrchestratorPool.Pool) {
		return err
	}
	return fault.Newf(fault.ErrInvalid, "%s runs on the pool %[2]q, which no agent has served: enrol one with `tutti agent token --pool %[2]s`",
		planned.GetSteps()[at].GetId(), address.OrchestratorPool.Pool)
}

// verb names the work's run, and its revision.
func (p vnfPlanner) verb() string {
	if p.work.Undo {
		return "rollback"
	}
	return strings.ReplaceAll(hookName(p.work.Operation), "_", " ")
}

func unplannable(diagnostics []*modelv1.Diagnostic) error {
	return fault.Newf(fault.ErrInvalid, "%s", strings.Join(worded(diagnostics, modelv1.Severity_SEVERITY_ERROR), "\n"))
}

// worded gives each diagnostic of a severity a line, with its place and its hint.
func worded(diagnostics []*modelv1.Diagnostic, severity modelv1.Severity) (lines []string) {
	for _, d := range diagnostics {
		if d.GetSeverity() != severity {
			continue
		}
		line := d.GetMessage()
		if d.GetRange() != nil {
			line = diag.Renderer{}.Place(d.GetRange()) + ": " + line
		}
		if d.GetHint() != "" {
			line += " (" + d.GetHint() + ")"
		}
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}
