package orchestrator_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tutti-tosca/tutti/pkg/complete/completetest"
	"github.com/tutti-tosca/tutti/pkg/fault"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// counters has a node with no operations, so that its runs end as they begin, and an input for each racer.
func counters(t *testing.T) *modelv1.Package {
	t.Helper()
	_, pkg := completetest.Compile(t, txtar.Parse([]byte(`
-- service.yaml --
tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    n0: {type: integer, default: 0}
    n1: {type: integer, default: 0}
    n2: {type: integer, default: 0}
    n3: {type: integer, default: 0}
    count: {type: integer, default: 2}
  node_templates:
    app: {type: Root, occurrences: [0, 9], instance_count: {get_input: count}}
  outputs:
    all: {value: {concat: [{get_input: n0}, {get_input: n1}, {get_input: n2}, {get_input: n3}]}}
`)).Files)
	return pkg
}

func setting(input string, n int) *changev1.ChangeRequest {
	inputs := &modelv1.Inputs{Texts: map[string]string{input: fmt.Sprint(n)}}
	return &changev1.ChangeRequest{Name: shop, Kind: &changev1.ChangeRequest_Update{Update: &changev1.Update{Inputs: inputs}}}
}

func (r replica) revisions() (numbers []uint32) {
	for _, entry := range must(r.History(r.Context(), &changev1.HistoryRequest{Name: shop}))(r.T).GetRevisions() {
		numbers = append(numbers, entry.GetRevision())
	}
	return numbers
}

func (r replica) counters() string {
	return must(r.Outputs(r.Context(), &orchestratorv1.OutputsRequest{Name: shop}))(r.T).GetOutputs()["all"].GetText()
}

func TestRacingChangesTakeTurnsAndLoseNothing(t *testing.T) {
	c := newCluster(t)
	replicas := []replica{c.replica(false), c.replica(false)}
	must(replicas[0].Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: counters(t)}))(t)
	var racers sync.WaitGroup
	for i := range 4 {
		racers.Go(func() {
			if _, err := replicas[i%2].Change(t.Context(), setting(fmt.Sprint("n", i), i+1)); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if got, revisions := replicas[1].counters(), replicas[1].revisions(); got != "1234" || !slices.Equal(revisions, []uint32{1, 2, 3, 4, 5}) {
		t.Errorf("the inputs are %s, after the revisions %v", got, revisions)
	}
}

func TestChangeWaitsForTheRunUnderWay(t *testing.T) {
	c := newCluster(t)
	a, b := c.replica(false), c.replica(false)
	must(a.Deploy(t.Context(), request(t)))(t)
	agent := a.pull("journal", 2)
	first := agent.task(create)
	heal := &changev1.ChangeRequest{Name: shop, NoWait: true, Kind: &changev1.ChangeRequest_Heal{Heal: &changev1.Heal{Nodes: []string{"app"}}}}
	if behind := must(b.Change(t.Context(), heal))(t).GetBehind(); behind.GetWorkflow() != modelv1.Workflow_WORKFLOW_DEPLOY {
		t.Fatalf("it is behind %v", behind)
	}
	heal.NoWait = false
	answered := make(chan error, 1)
	go func() {
		_, err := b.Change(t.Context(), heal)
		answered <- err
	}()
	agent.report(first.GetId(), succeeded)
	agent.report(agent.task(start).GetId(), succeeded)
	if err := <-answered; err != nil || !slices.Equal(a.revisions(), []uint32{1, 2}) {
		t.Errorf("the heal gave %v, and the revisions %v", err, a.revisions())
	}
}

func TestRefusedAndRepeatedChangesMakeNoRevision(t *testing.T) {
	a := newCluster(t).replica(false)
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: counters(t)}))(t)
	fewer := setting("count", 1)
	refusal := must(a.Change(t.Context(), fewer))(t)
	if !slices.Equal(refusal.GetRefused(), []string{"app_1"}) || refusal.GetSummary() != nil {
		t.Fatalf("removing a node gave %v", refusal)
	}

	once := setting("n0", 1)
	once.Id = "once"
	must(a.Change(t.Context(), once))(t)
	must(a.Change(t.Context(), setting("n0", 2)))(t)
	if repeat := must(a.Change(t.Context(), once))(t); repeat.GetRevision() != 2 || a.counters() != "2000" {
		t.Errorf("a late repeat gave %v, and the inputs %s", repeat, a.counters())
	}

	fewer.AllowReplace, fewer.Expect = true, refusal.GetFingerprint()
	if _, err := a.Change(t.Context(), fewer); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("consent to an earlier state gave %v", err)
	}
	if got := a.revisions(); !slices.Equal(got, []uint32{1, 2, 3}) {
		t.Errorf("the revisions are %v", got)
	}
}

func TestHistoryGivesTheDifferencesThatAreAskedFor(t *testing.T) {
	r := newCluster(t).replica(false)
	must(r.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: counters(t)}))(t)
	for count := 3; count <= 5; count++ {
		must(r.Change(t.Context(), setting("count", count)))(t)
	}
	var got []string
	for _, entry := range must(r.History(t.Context(), &changev1.HistoryRequest{Name: shop, DifferencesOf: []uint32{1, 2, 4}}))(t).GetRevisions() {
		for _, change := range entry.GetDifference().GetNodes() {
			got = append(got, fmt.Sprint(entry.GetRevision(), " ", change.GetId(), " ", change.GetKind()))
		}
	}
	if want := []string{"2 app_2 CHANGE_KIND_ADDED", "4 app_4 CHANGE_KIND_ADDED"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
