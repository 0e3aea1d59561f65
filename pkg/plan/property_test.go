package plan_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// rules is a second, naive reading of the rules of order. Every node and
// relationship has a place for every operation, implemented or not.
type rules struct {
	before map[string][]string // what each event directly follows
	// operations are the implemented ones, and place says when each runs.
	operations map[string]*modelv1.Operation
	places     map[string]place
}

type place struct {
	nodes []string
	stage int
}

// stages is a node's lifecycle. Waits hold the stage after a state.
func stages() []string {
	return []string{
		"initial", "creating", "Standard.create", "created", "pre", "configuring", "Standard.configure",
		"post", "configured", "starting", "Standard.start", "started",
	}
}

func (r *rules) order(first, then string) { r.before[then] = append(r.before[then], first) }

func (r *rules) follows(event string) map[string]bool {
	all := map[string]bool{}
	for queue := []string{event}; len(queue) > 0; queue = queue[1:] {
		for _, earlier := range r.before[queue[0]] {
			if !all[earlier] {
				all[earlier] = true
				queue = append(queue, earlier)
			}
		}
	}
	return all
}

func (r *rules) deadlocked() bool {
	for event := range r.before {
		if r.follows(event)[event] {
			return true
		}
	}
	return false
}

func (r *rules) note(owner string, interfaces map[string]*modelv1.Interface) {
	for iface, declared := range interfaces {
		for name, operation := range declared.GetOperations() {
			r.operations[owner+":"+iface+"."+name] = operation
		}
	}
}

func (r *rules) addNode(node *modelv1.Node) {
	r.note(node.GetId(), node.GetInterfaces())
	for i, stage := range stages() {
		r.places[node.GetId()+":"+stage] = place{[]string{node.GetId()}, i}
		if i > 0 {
			r.order(node.GetId()+":"+stages()[i-1], node.GetId()+":"+stage)
		}
	}
}

func (r *rules) addRelationship(rel *modelv1.Relationship) {
	r.note(rel.GetId(), rel.GetInterfaces())
	ends := map[modelv1.End][2]string{
		modelv1.End_END_SOURCE: {rel.GetSource(), rel.GetTarget()},
		modelv1.End_END_TARGET: {rel.GetTarget(), rel.GetSource()},
	}
	for end, node := range map[string]string{"source": rel.GetSource(), "target": rel.GetTarget()} {
		for stage, next := range map[string]string{"pre": "configuring", "post": "configured"} {
			id := rel.GetId() + ":Configure." + stage + "_configure_" + end
			r.order(node+":"+stage, id)
			r.order(id, node+":"+next)
			r.places[id] = r.places[node+":"+stage]
		}
		add := rel.GetId() + ":Configure.add_" + end
		r.order(rel.GetSource()+":started", add)
		r.order(rel.GetTarget()+":started", add)
		r.places[add] = place{[]string{rel.GetSource(), rel.GetTarget()}, len(stages())}
	}
	if rel.GetStateWaits() == nil {
		r.order(rel.GetTarget()+":started", rel.GetSource()+":creating")
	}
	for _, wait := range rel.GetStateWaits().GetWaits() {
		next := slices.Index(stages(), plan.StateName(wait.GetReaches())) + 1
		if next < len(stages()) && wait.GetWaitOther() != modelv1.NodeState_NODE_STATE_INITIAL {
			held, other := ends[wait.GetNode()][0], ends[wait.GetNode()][1]
			r.order(other+":"+plan.StateName(wait.GetWaitOther()), held+":"+stages()[next])
		}
	}
}

func (r *rules) addStorage(hosting, attaching *modelv1.Relationship) {
	if hosting.GetType() != normative.HostedOn || attaching.GetType() != normative.AttachesTo ||
		attaching.GetSource() != hosting.GetTarget() || attaching.GetTarget() == hosting.GetSource() {
		return
	}
	r.order(attaching.GetTarget()+":started", hosting.GetSource()+":creating")
	for _, end := range []string{"source", "target"} {
		add := attaching.GetId() + ":Configure.add_" + end
		if r.operations[add] != nil || r.operations[attaching.GetId()+":Configure.remove_"+end] != nil {
			r.order(add, hosting.GetSource()+":creating")
		}
	}
}

func (r *rules) addData(reader, setter string) {
	a, b := r.places[reader], r.places[setter]
	sameNode := slices.ContainsFunc(a.nodes, func(node string) bool { return slices.Contains(b.nodes, node) })
	if reader != setter && (!sameNode || b.stage <= a.stage) {
		r.order(setter, reader)
	}
}

// undone returns the operation that a teardown's operation undoes.
func undone(id string) string {
	return strings.NewReplacer(".delete", ".create", ".stop", ".start", ".remove_", ".add_").Replace(id)
}

func someOf(t *rapid.T, names ...string) []string {
	mask := rapid.IntRange(0, 1<<len(names)-1).Draw(t, "implemented")
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return mask>>slices.Index(names, name)&1 == 0 })
}

func drawWaits(t *rapid.T) *modelv1.StateWaits {
	if rapid.Bool().Draw(t, "default wait") {
		return nil
	}
	state := rapid.Int32Range(int32(modelv1.NodeState_NODE_STATE_INITIAL), int32(modelv1.NodeState_NODE_STATE_STARTED))
	waits := &modelv1.StateWaits{}
	for range rapid.IntRange(0, 2).Draw(t, "waits") {
		waits.Waits = append(waits.Waits, &modelv1.StateWait{
			Node:    modelv1.End(rapid.Int32Range(1, 2).Draw(t, "end")),
			Reaches: modelv1.NodeState(state.Draw(t, "reaches")), WaitOther: modelv1.NodeState(state.Draw(t, "other")),
		})
	}
	return waits
}

func drawTopology(t *rapid.T) (sketch, *rules) {
	s := newSketch()
	r := &rules{map[string][]string{}, map[string]*modelv1.Operation{}, map[string]place{}}
	for i := range rapid.IntRange(2, 6).Draw(t, "nodes") {
		r.addNode(s.node(fmt.Sprint("n", i), someOf(t, "create", "configure", "start", "stop", "delete")...))
	}
	hosted := map[int]bool{}
	for range rapid.IntRange(0, 8).Draw(t, "relationships") {
		source := rapid.IntRange(1, len(s.Nodes)-1).Draw(t, "source")
		target := rapid.IntRange(0, source-1).Draw(t, "target")
		kind := rapid.SampledFrom([]string{normative.HostedOn, normative.AttachesTo, dependsOn}).Draw(t, "kind")
		switch {
		case kind == normative.HostedOn && hosted[source]:
			continue
		case kind == normative.HostedOn:
			hosted[source] = true
		case rapid.IntRange(0, 4).Draw(t, "direction") == 4:
			source, target = target, source
		}
		rel := s.relate(s.Nodes[source], s.Nodes[target], kind, someOf(t, "add_target", "add_source", "remove_target", "remove_source",
			"pre_configure_source", "pre_configure_target", "post_configure_source", "post_configure_target")...)
		rel.StateWaits = drawWaits(t)
		r.addRelationship(rel)
	}
	for _, hosting := range s.Relationships {
		for _, attaching := range s.Relationships {
			r.addStorage(hosting, attaching)
		}
	}
	deploying := slices.DeleteFunc(slices.Sorted(maps.Keys(r.operations)), func(id string) bool { return undone(id) != id })
	for _, reader := range deploying {
		sets(r.operations[reader], attribute("n0", reader))
		if rapid.IntRange(0, 7).Draw(t, "reads") == 7 {
			setter := rapid.SampledFrom(deploying).Draw(t, "setter")
			reads(r.operations[reader], attribute("n0", setter))
			r.addData(reader, setter)
		}
	}
	return s, r
}

// orderOf reads the order back from a plan, and checks that the plan is well formed.
func orderOf(t *rapid.T, p *modelv1.Plan) (order *rules, operations []string) {
	order = &rules{before: map[string][]string{}}
	for i, step := range p.GetSteps() {
		if _, repeated := order.before[step.GetId()]; repeated {
			t.Fatalf("two steps are called %s", step.GetId())
		}
		order.before[step.GetId()] = nil
		for _, wait := range step.GetWaits() {
			on := p.GetSteps()[wait.GetStep()]
			if int(wait.GetStep()) >= i {
				t.Fatalf("%s waits for %s, which comes after it", step.GetId(), on.GetId())
			}
			if on.GetNode() != step.GetNode() && wait.GetSubject() == "" {
				t.Fatalf("%s waits for %s for no reason", step.GetId(), on.GetId())
			}
			order.order(on.GetId(), step.GetId())
		}
		if !plan.IsMilestone(step) {
			operations = append(operations, step.GetId())
		}
	}
	slices.Sort(operations)
	return order, operations
}

func checkDeploy(t *rapid.T, s sketch, r *rules, deploy *modelv1.Plan) {
	got, events := orderOf(t, deploy)
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(r.operations)), func(id string) bool { return undone(id) != id })
	if !slices.Equal(events, want) {
		t.Fatalf("the deployment runs %v, want %v", events, want)
	}
	for _, node := range s.Nodes {
		for state := modelv1.NodeState_NODE_STATE_INITIAL; state <= modelv1.NodeState_NODE_STATE_STARTED; state++ {
			events = append(events, node.GetId()+":"+plan.StateName(state))
		}
	}
	for _, then := range events {
		planned, required := got.follows(then), r.follows(then)
		for _, first := range events {
			if planned[first] != required[first] {
				t.Fatalf("%s waits for %s: %t, want %t", then, first, planned[first], required[first])
			}
		}
	}
}

func checkTeardown(t *rapid.T, r *rules, teardown *modelv1.Plan, done progress) {
	// An operation with no implementation has happened once all before it have.
	happened := func(id string) bool {
		if r.operations[id] != nil {
			return done.Attempted(id)
		}
		at := r.places[id]
		entered := stages()[min(at.stage+1, len(stages())-1)]
		return !slices.ContainsFunc(at.nodes, func(node string) bool {
			return slices.Index(stages(), plan.StateName(done.State(node))) < slices.Index(stages(), entered)
		})
	}
	got, events := orderOf(t, teardown)
	want := slices.DeleteFunc(slices.Sorted(maps.Keys(r.operations)), func(id string) bool { return undone(id) == id || !happened(undone(id)) })
	if !slices.Equal(events, want) {
		t.Fatalf("the teardown runs %v, want %v", events, want)
	}
	for _, then := range events {
		planned := got.follows(then)
		for _, first := range events {
			if required := r.follows(undone(first))[undone(then)]; planned[first] != required {
				t.Fatalf("%s waits for %s: %t, want %t", then, first, planned[first], required)
			}
		}
	}
}

// A plan orders exactly what the rules order, no more and no less, and is
// refused exactly when they contradict one another.
func TestPlansFollowTheRules(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		s, r := drawTopology(t)
		deploy, diagnostics := s.deploy()
		if r.deadlocked() {
			if deploy != nil || len(diagnostics) != 1 || diagnostics[0].GetCode() != string(diag.Deadlock) || len(diagnostics[0].GetRelated()) == 0 {
				t.Fatalf("want one deadlock with its rules, got %v", diagnostics)
			}
			return
		}
		if deploy == nil {
			t.Fatalf("no plan: %v", diagnostics)
		}
		checkDeploy(t, s, r, deploy)
		if again, _ := s.deploy(); !proto.Equal(deploy, again) {
			t.Fatal("two plans of one model differ")
		}

		done := run(deploy, func(id string) bool { return rapid.IntRange(0, 9).Draw(t, id) == 9 })
		teardown, diagnostics := s.undeploy(done)
		if teardown == nil {
			t.Fatalf("no teardown: %v", diagnostics)
		}
		checkTeardown(t, r, teardown, done)
	})
}

// seed makes a property test quick and repeatable, unless flags say otherwise.
func seed(t *testing.T) {
	t.Helper()
	for name, preset := range map[string]string{"rapid.seed": "1", "rapid.checks": "500"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(preset); err != nil {
				t.Fatal(err)
			}
		}
	}
}
