package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/normative"
	"github.com/tutti-tosca/tutti/pkg/plan"
)

// tier has instances of one template on one host, behind a balancer.
func tier(size int) sketch {
	s := newSketch()
	host, balancer := s.node("host", "create", "delete"), s.node("balancer", "create", "delete")
	for i := range size {
		web := s.node(fmt.Sprint("web_", i), "create", "configure", "start", "stop", "delete")
		web.Template = "web"
		s.relate(web, host, normative.HostedOn)
		s.relate(balancer, web, connectsTo, "add_target", "remove_target")
	}
	return s
}

// replacing asks for some nodes of a deployed sketch to be replaced.
func (s sketch) replacing(nodes ...*modelv1.Node) plan.Changing {
	deploy, _ := s.deploy()
	request := plan.Changing{
		Standing: run(deploy, never).standing(s.Model, sketchPackage(), nil), Difference: &modelv1.Difference{},
		Model: s.Model, Edition: &modelv1.Edition{Package: sketchPackage()},
	}
	for _, node := range nodes {
		request.Difference.Nodes = append(request.Difference.Nodes, &modelv1.Change{Id: node.GetId(), Kind: replaced})
	}
	return request
}

func TestAChangeHasStepsOnlyForWhatItTouches(t *testing.T) {
	s := tier(1000)
	planned, _ := plan.Change(s.replacing(s.Nodes[500]))
	if steps, operations := len(planned.GetSteps()), operationIDs(planned); steps > 25 || len(operations) != 7 {
		t.Errorf("got %d steps, which run %v", steps, operations)
	}
}

// The old instances must all go before their host does, but the new ones can still take turns.
func TestALargeTierOnAHostThatIsReplacedIsBuiltInTurn(t *testing.T) {
	s := tier(2000)
	planned, _ := plan.Change(s.replacing(slices.Delete(slices.Clone(s.Nodes), 1, 2)...))
	for _, i := range []int{1, 1999} {
		if got := operationsAfter(planned, fmt.Sprintf("web_%d:Standard.create", i)); !slices.Contains(got, fmt.Sprintf("web_%d:Standard.start", i-1)) {
			t.Errorf("web_%d is not created after the one before has started", i)
		}
	}
}

func BenchmarkChange(b *testing.B) {
	s := tier(10_000)
	b.Run("deploy", func(b *testing.B) {
		for b.Loop() {
			s.deploy()
		}
	})
	for _, shape := range []struct {
		name  string
		nodes []*modelv1.Node
	}{{"none", nil}, {"one", s.Nodes[2:3]}, {"tier", s.Nodes[2:]}, {"all", s.Nodes}} {
		b.Run(shape.name, func(b *testing.B) {
			request := s.replacing(shape.nodes...)
			for b.Loop() {
				if p, _ := plan.Change(request); p == nil {
					b.Fatal("no plan")
				}
			}
		})
	}
}

// BenchmarkChangeOfOneNode sets the plan for one node of 10,000 beside the compiling of them all.
func BenchmarkChangeOfOneNode(b *testing.B) {
	var text strings.Builder
	text.WriteString("tosca_definitions_version: tosca_simple_yaml_1_3\ntopology_template:\n  node_templates:\n    n0: { type: Root }\n")
	for i := 1; i < 10_000; i++ {
		fmt.Fprintf(&text, "    n%d:\n      type: Root\n      requirements: [dependency: n%d]\n", i, i/2)
		text.WriteString("      interfaces: { Standard: { operations: { create: run.sh, configure: run.sh, delete: run.sh } } }\n")
	}
	files := []txtar.File{{Name: "service.yaml", Data: []byte(text.String())}, {Name: "run.sh"}}
	b.Run("compile", func(b *testing.B) {
		for b.Loop() {
			completetest.Compile(b, files)
		}
	})
	model, _ := completetest.Compile(b, files)
	request := sketch{model}.replacing(model.GetNodes()[5000])
	change := request.Difference.GetNodes()[0]
	for _, kind := range []modelv1.ChangeKind{replaced, changed} {
		b.Run(lower(kind, "CHANGE_KIND_"), func(b *testing.B) {
			change.Kind, change.Reruns = kind, []*modelv1.Rerun{{Owner: change.GetId(), Operation: "configure"}}
			for b.Loop() {
				if p, _ := plan.Change(request); len(p.GetSteps()) == 0 {
					b.Fatal("no steps")
				}
			}
		})
	}
}
