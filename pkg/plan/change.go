package plan

import (
	"cmp"
	"fmt"
	"slices"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Changing is what a change is planned from.
type Changing struct {
	Standing   *modelv1.Standing
	Difference *modelv1.Difference
	Model      *modelv1.Model
	Edition    *modelv1.Edition
	// Batch is how many instances of one template change at a time. Zero means one.
	Batch int
}

const (
	kindAdded    = modelv1.ChangeKind_CHANGE_KIND_ADDED
	kindReplaced = modelv1.ChangeKind_CHANGE_KIND_REPLACED
	kindRemoved  = modelv1.ChangeKind_CHANGE_KIND_REMOVED
	kindFinished = modelv1.ChangeKind_CHANGE_KIND_FINISHED
)

// Change plans the way from what stands to a model, with steps only for what the
// difference touches. The model must pass every check of [Deploy], and has its
// warnings, but not that a node which it leaves alone is unrealized. The plan is nil if
// any diagnostic is an error.
func Change(request Changing) (*modelv1.Plan, []*modelv1.Diagnostic) {
	whole := newPlanner(request.Model, request.Edition.GetPackage(), request.Edition.GetOptions())
	if !whole.check() {
		return nil, whole.diagnostics.All()
	}
	c := newChanger(request, whole)
	c.tearDown()
	c.buildUp()
	c.refuseWorkflows()
	if whole.diagnostics.Errors() > 0 {
		return nil, whole.diagnostics.All()
	}
	c.interleave()
	graph := c.provideProcessors()
	if whole.diagnostics.Errors() > 0 {
		return nil, whole.diagnostics.All()
	}
	whole.warn(slices.DeleteFunc(slices.Clone(request.Model.GetNodes()), func(node *modelv1.Node) bool { return c.nodes[node.GetId()] == nil }))
	c.warnOfOutages(graph)
	planned := c.steps(graph)
	addresses := slices.DeleteFunc(whole.computeAddresses(), func(a *modelv1.Assignment) bool {
		return c.isRunning(a.GetTarget().GetOwner()) && !c.isTransient(a.GetTarget().GetOwner())
	})
	return &modelv1.Plan{
		Workflow:   modelv1.Workflow_WORKFLOW_CHANGE,
		Batch:      int64(c.batch),
		Steps:      planned,
		Attributes: append(addresses, c.withdrawnAddresses()...),
		Workspaces: c.workspaces(graph, planned),
	}, whole.diagnostics.All()
}

// changer holds what the passes of a change share.
type changer struct {
	stands               *Record
	difference           *modelv1.Difference
	nodes, relationships map[string]*modelv1.Change
	reruns               map[string][]*modelv1.Rerun // by owner
	batch                int

	// whole has all of the new model, and next the part of it that is built or rerun.
	whole, next *planner
	// former has the part of the standing model that goes.
	former *planner

	// graph has the vertices of both parts, and gone those of them that are from the teardown.
	graph, gone []*vertex
	// ended has the last vertex of each node that goes.
	ended map[string]*vertex
	// courtesies are the wishes that give way to all others.
	courtesies []link
}

func newChanger(request Changing, whole *planner) *changer {
	c := &changer{
		stands: NewRecord(request.Standing), difference: request.Difference, batch: max(request.Batch, 1), whole: whole,
		reruns: map[string][]*modelv1.Rerun{}, ended: map[string]*vertex{},
	}
	c.nodes, c.relationships = c.index(request.Difference.GetNodes()), c.index(request.Difference.GetRelationships())
	c.former = c.stands.planner()
	return c
}

// index files changes by id, and their reruns by owner. What is removed is left out, since
// another may have its id by now: the teardown reads the difference itself.
func (c *changer) index(changes []*modelv1.Change) map[string]*modelv1.Change {
	byID := make(map[string]*modelv1.Change, len(changes))
	for _, change := range changes {
		if change.GetKind() != kindRemoved {
			byID[change.GetId()] = change
		}
		for _, rerun := range change.GetReruns() {
			owner := cmp.Or(rerun.GetOwner(), change.GetId())
			c.reruns[owner] = append(c.reruns[owner], rerun)
		}
	}
	return byID
}

func beginsAnew(change *modelv1.Change) bool {
	return change.GetKind() == kindAdded || change.GetKind() == kindReplaced
}

func goes(change *modelv1.Change) bool {
	return change.GetKind() == kindRemoved || change.GetKind() == kindReplaced
}

// isNew reports whether a node of the new model is built from the beginning.
func (c *changer) isNew(node string) bool { return beginsAnew(c.nodes[node]) }

// isRunning reports whether a node of the new model stays, and has no more of its lifecycle ahead.
func (c *changer) isRunning(node string) bool {
	return !c.isNew(node) && (c.nodes[node].GetKind() != kindFinished || c.stands.State(node) == started)
}

// isTransient reports whether a node of the new model exists only while a run needs it.
func (c *changer) isTransient(node string) bool {
	return c.whole.topology.Node(node).GetSubtopology() != ""
}

// joint adds a vertex that only gathers waits.
func (c *changer) joint(id string) *vertex {
	v := &vertex{id: id}
	c.graph = append(c.graph, v)
	return v
}

func changeReason(subject string) *reason {
	return &reason{rule: modelv1.WaitRule_WAIT_RULE_CHANGE, subject: subject}
}

func (c *changer) steps(graph []*vertex) []*modelv1.Step {
	for _, v := range graph {
		if v.former {
			v.revision = c.stands.revisionOfStep(v)
		}
		if !v.action.exists() && !v.milestone && v.binds == nil {
			// Here a joint says nothing of its node, which may be anywhere in its lifecycle.
			v.state, v.ifChanged = modelv1.NodeState_NODE_STATE_UNSPECIFIED, nil
		}
	}
	planned := steps(graph)
	seen := make(map[string]int, len(planned))
	for _, s := range planned {
		if seen[s.GetId()]++; seen[s.GetId()] > 1 {
			s.Id += fmt.Sprint("@", seen[s.GetId()])
		}
	}
	return planned
}

func (c *changer) workspaces(graph []*vertex, planned []*modelv1.Step) []*modelv1.Workspace {
	var workspaces []*modelv1.Workspace
	side := func(former bool) []*vertex {
		return slices.DeleteFunc(slices.Clone(graph), func(v *vertex) bool { return v.former != former || !v.action.exists() })
	}
	if needed := queuesByRevision(planned, func(s *modelv1.Step) bool { return !s.GetFormer() }); len(needed) > 0 {
		workspaces = c.whole.layout(side(false)).workspaces(needed[0], c.whole.pkg)
	}
	if needed := queuesByRevision(planned, (*modelv1.Step).GetFormer); len(needed) > 0 {
		workspaces = append(workspaces, c.stands.workspaces(c.former.layout(side(true)), needed)...)
	}
	return workspaces
}
