package plan_test

import (
	"slices"
	"testing"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/plan"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func operationIDs(p *modelv1.Plan) []string {
	var ids []string
	for _, step := range p.GetSteps() {
		if !plan.IsMilestone(step) {
			ids = append(ids, step.GetId())
		}
	}
	return ids
}

func TestOperationsAreFoundInAProfilesOwnInterfaces(t *testing.T) {
	s := newSketch()
	node := s.node("app", "start")
	node.Interfaces["Lifecycle"] = interfaces("Lifecycle", []string{"create", "start"})["Lifecycle"]
	deploy, diagnostics := s.deploy()
	if got, want := operationIDs(deploy), []string{"app:Lifecycle.create", "app:Standard.start"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if len(diagnostics) != 1 || diagnostics[0].GetCode() != string(diag.UncalledOperation) ||
		diagnostics[0].GetMessage() != "no workflow calls Lifecycle.start" {
		t.Errorf("got %v", diagnostics)
	}
}

func TestAReaderWaitsOnlyForThePartThatItReads(t *testing.T) {
	part := func(owner string, path ...*modelv1.Value) *modelv1.Value {
		return value.Ref(&modelv1.Reference{Owner: owner, Name: "urls", Path: path})
	}
	s := newSketch()
	s.node("registry")
	s.node("view").Attributes = map[string]*modelv1.Value{"urls": value.Map(
		value.Entry("first", part("registry", value.Text("a"))), value.Entry("second", part("registry", value.Text("b"))))}
	sets(create(s.node("a", "create")), part("registry", value.Text("a")))
	sets(create(s.node("b", "create")), part("registry", value.Text("b")))
	reads(create(s.node("whole", "create")), part("registry"))
	reads(create(s.node("direct", "create")), part("registry", value.Text("b")))
	reads(create(s.node("indirect", "create")), part("view", value.Text("first")))

	deploy, _ := s.deploy()
	for reader, want := range map[string][]string{
		"whole":    {"a:Standard.create", "b:Standard.create"},
		"direct":   {"b:Standard.create"},
		"indirect": {"a:Standard.create"},
	} {
		if got := operationsAfter(deploy, reader+":Standard.create"); !slices.Equal(got, want) {
			t.Errorf("%s is after %v, want %v", reader, got, want)
		}
	}
}
