package plan

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Hook is an operation of a node that runs before or after all else in a plan. It is
// no part of the node's lifecycle. Its arguments are the run's input of its [Hook.ID].
type Hook struct{ Node, Interface, Operation string }

// ID is that of the hook's step.
func (h Hook) ID() string { return OperationID(h.Node, h.Interface, h.Operation) }

// InputsOf returns the inputs that a hook declares.
func InputsOf(model *modelv1.Model, hook Hook) map[string]*modelv1.Definition {
	definitions := map[string]*modelv1.Definition{}
	newPlanner(model, nil, nil).gatherInputs(hook.Node, action{iface: hook.Interface, name: hook.Operation}, definitions)
	return definitions
}

// Frame is what surrounds a plan.
type Frame struct {
	// Standing is nil for a deploy. Where there is one, the hooks of Before are its own.
	Standing *modelv1.Standing
	// Model and Edition are what the plan builds, if anything. Then the hooks of After are theirs.
	Model   *modelv1.Model
	Edition *modelv1.Edition
	// Each list runs in order.
	Before, After []Hook
}

// Surround adds a frame's hooks to a plan, which is of no use if any diagnostic is an error.
func Surround(planned *modelv1.Plan, frame Frame) []*modelv1.Diagnostic {
	var diagnostics diag.List
	var parts [][]*modelv1.Step
	add := func(hooks []Hook, ofStanding bool) {
		if len(hooks) == 0 {
			return
		}
		p, stands := frame.planner(ofStanding)
		for _, hook := range hooks {
			if s := p.hookStep(planned, stands, hook); s != nil {
				parts = append(parts, []*modelv1.Step{s})
			}
		}
		diagnostics.Add(slices.DeleteFunc(p.diagnostics.All(), func(d *modelv1.Diagnostic) bool {
			return d.GetSeverity() != modelv1.Severity_SEVERITY_ERROR // The plan has had its warnings.
		})...)
	}
	add(frame.Before, frame.Standing != nil)
	parts = append(parts, planned.GetSteps())
	add(frame.After, frame.Model == nil)
	planned.Steps = sequence(parts...)
	return diagnostics.All()
}

// planner returns one that has made its graphs, and the record if it is of what stands.
func (f Frame) planner(ofStanding bool) (*planner, *Record) {
	if ofStanding {
		stands := NewRecord(f.Standing)
		p := stands.planner()
		p.arrange()
		return p, stands
	}
	p := newPlanner(f.Model, f.Edition.GetPackage(), f.Edition.GetOptions())
	p.build()
	return p, nil
}

// hookStep places a hook, and gives the plan its workspace. It returns nil after an error.
func (p *planner) hookStep(planned *modelv1.Plan, stands *Record, hook Hook) *modelv1.Step {
	v := &vertex{id: hook.ID(), node: p.topology.Node(hook.Node), action: implemented(p.topology.Interfaces(hook.Node), hook.Interface, hook.Operation)}
	switch {
	case p.diagnostics.Errors() > 0:
		return nil
	case !v.action.exists():
		p.diagnostics.Errorf(diag.UnknownOperation, nil, "%q does not implement the operation %s.%s", hook.Node, hook.Interface, hook.Operation)
		return nil
	case p.isShared(v) || v.action.processor().GetTemplate() != "":
		p.diagnostics.Errorf(diag.Unsupported, v.action.at(), "%s is a hook, which cannot have this kind of processor", v.action)
		return nil
	}
	v.placement = p.place(v, &p.diagnostics)
	pkg := p.pkg
	if stands != nil {
		v.former, v.revision = planned.GetWorkflow() == modelv1.Workflow_WORKFLOW_CHANGE, stands.revisionOfStep(v)
		pkg = stands.GetEditions()[v.revision].GetPackage()
	}
	for _, workspace := range p.layout([]*vertex{v}).workspaces(map[address.Queue]bool{address.QueueOf(v.placement.GetQueue()): true}, pkg) {
		workspace.Revision = v.revision
		addWorkspace(planned, workspace)
	}
	s := step(v, nil)
	s.Hook = true
	return s
}

func addWorkspace(planned *modelv1.Plan, workspace *modelv1.Workspace) {
	if !slices.ContainsFunc(planned.GetWorkspaces(), func(other *modelv1.Workspace) bool {
		return other.GetRevision() == workspace.GetRevision() && proto.Equal(other.GetQueue(), workspace.GetQueue())
	}) {
		planned.Workspaces = append(planned.Workspaces, workspace)
	}
}

// KeepHooks gives a plan that has been made again, during its run, the hooks of the one that it follows.
func KeepHooks(planned, earlier *modelv1.Plan) {
	steps := proto.CloneOf(&modelv1.Plan{Steps: earlier.GetSteps()}).GetSteps()
	first := slices.IndexFunc(steps, func(s *modelv1.Step) bool { return !s.GetHook() })
	if first < 0 || !slices.ContainsFunc(steps, (*modelv1.Step).GetHook) {
		return
	}
	parts := [][]*modelv1.Step{steps[:first], planned.GetSteps()}
	for _, s := range steps[first:] {
		if s.GetHook() {
			s.Waits = nil
			parts = append(parts, []*modelv1.Step{s})
		}
	}
	planned.Steps = sequence(parts...)
	for _, workspace := range earlier.GetWorkspaces() {
		addWorkspace(planned, workspace)
	}
}

// sequence joins lists of steps, so that each begins when those before it have ended. It renumbers their waits in place.
func sequence(parts ...[]*modelv1.Step) (all []*modelv1.Step) {
	var ends []uint32
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		offset, awaited := uint32(len(all)), make([]bool, len(part))
		for _, s := range part {
			for _, wait := range s.GetWaits() {
				awaited[wait.GetStep()] = true
				wait.Step += offset
			}
			if len(s.GetWaits()) == 0 {
				for _, end := range ends {
					s.Waits = append(s.Waits, &modelv1.Wait{Step: end, Rule: modelv1.WaitRule_WAIT_RULE_WORKFLOW})
				}
			}
		}
		all, ends = append(all, part...), nil
		for i := range part {
			if !awaited[i] {
				ends = append(ends, offset+uint32(i))
			}
		}
	}
	return all
}
