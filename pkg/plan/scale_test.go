package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// chain hosts each node on the one before, and passes one attribute all the
// way along. Only the two ends have anything to run.
func chain(length int) sketch {
	s := newSketch()
	sets(create(s.node("n0", "create", "delete")), attribute("n0", "url"))
	for i := 1; i < length; i++ {
		node, previous := s.node(fmt.Sprint("n", i)), s.Nodes[i-1]
		node.Attributes = map[string]*modelv1.Value{"url": value.Call("concat", attribute(previous.GetId(), "url"))}
		s.relate(node, previous, normative.HostedOn)
	}
	last := s.node("last", "create", "delete")
	reads(create(last), attribute(s.Nodes[length-1].GetId(), "url"))
	s.relate(last, s.Nodes[length-1], normative.HostedOn)
	slices.Reverse(s.Nodes)
	return s
}

// hub has one target that waits for all its sources, and runs operations for each.
func hub(sources int) sketch {
	s := newSketch()
	target := s.node("hub", "create", "delete")
	for i := range sources {
		r := s.relate(s.node(fmt.Sprint("n", i), "create", "delete"), target, connectsTo, "pre_configure_target", "post_configure_target")
		r.StateWaits = &modelv1.StateWaits{}
		for _, state := range []modelv1.NodeState{modelv1.NodeState_NODE_STATE_CREATED, modelv1.NodeState_NODE_STATE_CONFIGURING} {
			r.StateWaits.Waits = append(r.StateWaits.Waits, &modelv1.StateWait{Node: modelv1.End_END_TARGET, Reaches: state, WaitOther: state})
		}
	}
	return s
}

func operationsAfter(p *modelv1.Plan, id string) []string {
	var ids []string
	for _, i := range plan.AfterEach(p)[slices.IndexFunc(p.GetSteps(), func(step *modelv1.Step) bool { return step.GetId() == id })] {
		ids = append(ids, p.GetSteps()[i].GetId())
	}
	return ids
}

func TestOrderHoldsThroughALongChainWithNothingToRun(t *testing.T) {
	s := chain(10_000)
	deploy, _ := s.deploy()
	if got := operationsAfter(deploy, "last:Standard.create"); !slices.Equal(got, []string{"n0:Standard.create"}) {
		t.Errorf("the last create is after %v", got)
	}
	teardown, _ := s.undeploy(run(deploy, never))
	if got := operationsAfter(teardown, "n0:Standard.delete"); !slices.Equal(got, []string{"last:Standard.delete"}) {
		t.Errorf("the first node's delete is after %v", got)
	}
}

func TestALongCycleIsReportedBriefly(t *testing.T) {
	s := chain(10_000)
	s.relate(s.Nodes[len(s.Nodes)-1], s.Nodes[0], dependsOn)
	_, diagnostics := s.deploy()
	if len(diagnostics) != 1 {
		t.Fatalf("got %d diagnostics, want 1", len(diagnostics))
	}
	if d := diagnostics[0]; !strings.HasSuffix(d.GetMessage(), "n9989 -> (9989 more) -> last") || len(d.GetRelated()) != 12 {
		t.Errorf("got %q with %d related places", d.GetMessage(), len(d.GetRelated()))
	}
}

func TestWaitsAroundAHubStayLinear(t *testing.T) {
	const sources = 500
	s := hub(sources)
	deploy, _ := s.deploy()
	teardown, _ := s.undeploy(run(deploy, never))
	for _, p := range []*modelv1.Plan{deploy, teardown} {
		waits := 0
		for _, step := range p.GetSteps() {
			waits += len(step.GetWaits())
		}
		if waits < sources || waits > 20*sources {
			t.Errorf("%s has %d waits for %d sources", p.GetWorkflow(), waits, sources)
		}
	}
}

func BenchmarkDeploy(b *testing.B) {
	for _, shape := range []struct {
		name  string
		build func(int) sketch
	}{{"chain", chain}, {"hub", hub}} {
		for _, size := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, size), func(b *testing.B) {
				s := shape.build(size)
				for b.Loop() {
					if p, _ := s.deploy(); p == nil {
						b.Fatal("no plan")
					}
				}
			})
		}
	}
}
