package console

import (
	"cmp"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/topology"
)

// deepestNesting is how many boxes may surround a node. One that lies deeper
// stands by itself, with a link to its host.
const deepestNesting = 8

// nodeState is how a node stands, as a word and as a colour.
type nodeState struct {
	Word string
	// Tone is ok, busy, bad or idle.
	Tone string
}

// instance is a node as it stands now, in its place among the others.
type instance struct {
	ID, Type string
	// Template is the same for the like nodes of the substitutes of one template's instances.
	Template string
	State    nodeState
	// FailedStep is the id of its first step that failed, or whose outcome is unknown.
	FailedStep  string
	Substituted bool

	parent   *instance
	children []*instance
}

// forest nests a deployment's nodes in their hosts, and in the nodes that they stand in for.
type forest struct {
	graph      *topology.Graph
	all, roots []*instance
	byID       map[string]*instance
}

// newForest goes by the status, which also has the nodes that a change is removing.
func newForest(model *modelv1.Model, status *modelv1.Status) *forest {
	f := &forest{graph: topology.New(model), byID: map[string]*instance{}}
	for _, node := range status.GetNodes() {
		if f.byID[node.GetId()] != nil {
			continue
		}
		modelled := f.graph.Node(node.GetId())
		n := &instance{
			ID: node.GetId(), Type: node.GetType(), Template: cmp.Or(f.template(modelled), node.GetTemplate(), node.GetId()),
			State: lifecycleState(node), Substituted: modelled.GetSubstitute() != nil,
		}
		f.all, f.byID[n.ID] = append(f.all, n), n
	}
	for _, step := range status.GetSteps() {
		if n := f.byID[step.GetNode()]; n != nil {
			n.note(step)
		}
	}
	f.nest()
	return f
}

func (f *forest) template(node *modelv1.Node) string {
	if outer := f.graph.Node(node.GetInside()); outer != nil {
		return f.template(outer) + "/" + topology.LocalName(node)
	}
	return node.GetTemplate()
}

func (f *forest) nest() {
	surrounding := make(map[*instance]*instance, len(f.all))
	for _, n := range f.all {
		surrounding[n] = f.byID[f.surrounding(n.ID)]
	}
	for _, n := range f.all {
		outer := surrounding[n]
		for range deepestNesting {
			outer = surrounding[outer]
		}
		if n.parent = surrounding[n]; n.parent != nil && outer == nil {
			n.parent.children = append(n.parent.children, n)
		} else {
			n.parent, f.roots = nil, append(f.roots, n)
		}
	}
}

// surrounding names a node's host, unless that would take it out of its substitute.
func (f *forest) surrounding(id string) string {
	inside, host := f.graph.Node(id).GetInside(), f.graph.Host(id)
	for outer := host; outer != nil; outer = f.graph.Node(outer.GetInside()) {
		if outer.GetInside() == inside {
			return host.GetId()
		}
	}
	return inside
}

func lifecycleState(node *modelv1.NodeStatus) nodeState {
	word := export.Name(node.GetState())
	switch custom := node.GetCustomState(); {
	case custom == "error":
		return nodeState{custom, "bad"}
	case custom != "":
		return nodeState{custom, "idle"}
	}
	switch node.GetState() {
	case modelv1.NodeState_NODE_STATE_STARTED:
		return nodeState{word, "ok"}
	case modelv1.NodeState_NODE_STATE_UNSPECIFIED, modelv1.NodeState_NODE_STATE_INITIAL,
		modelv1.NodeState_NODE_STATE_STOPPED, modelv1.NodeState_NODE_STATE_DELETED:
		return nodeState{word, "idle"}
	default:
		return nodeState{word, "busy"}
	}
}

// note lets a step speak for its node, whose lifecycle knows nothing of failures.
func (n *instance) note(step *modelv1.StepStatus) {
	switch state := step.GetState(); {
	case n.FailedStep != "":
	case hasFailed(step):
		n.State, n.FailedStep = nodeState{export.Name(state), "bad"}, step.GetId()
	case state == modelv1.StepState_STEP_STATE_CANCELLED:
		n.State = nodeState{export.Name(state), "idle"}
	case state == modelv1.StepState_STEP_STATE_RUNNING && n.State.Tone != "busy":
		n.State = nodeState{export.Name(state), "busy"}
	}
}

// stateCount says how many nodes are in one state.
type stateCount struct {
	nodeState
	Count int
}

// countStates puts first what needs attention most.
func countStates(nodes []*instance) []stateCount {
	var counts []stateCount
	for _, n := range nodes {
		i := slices.IndexFunc(counts, func(c stateCount) bool { return c.Word == n.State.Word })
		if i < 0 {
			i, counts = len(counts), append(counts, stateCount{nodeState: n.State})
		}
		counts[i].Count++
	}
	urgency := []string{"bad", "busy", "idle", "ok"}
	slices.SortFunc(counts, func(a, b stateCount) int {
		return cmp.Or(slices.Index(urgency, a.Tone)-slices.Index(urgency, b.Tone), cmp.Compare(a.Word, b.Word))
	})
	return counts
}
