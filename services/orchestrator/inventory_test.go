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
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

const (
	danglingGuest  = `{guest: {type: Guest, requirements: [{seat: {directives: [external], allocation: {places: 1}}}]}}`
	lateGuest      = `{guest: {type: Guest, requirements: [{seat: {runtime: true, allocation: {places: 1}}}]}}`
	selectingGuest = `{bench: {type: Bench, directives: [select]}, guest: {type: Guest, requirements: [{seat: {node: bench, allocation: {places: 1}}}]}}`
)

// seating returns a package whose nodes have no operations, so that its runs need no agent.
func seating(t *testing.T, nodes string) *modelv1.Package {
	t.Helper()
	_, pkg := completetest.Compile(t, []txtar.File{{Name: "service.yaml", Data: []byte(`
tosca_definitions_version: tosca_2_0
capability_types: {Seat: {properties: {places: {type: integer, default: 1}}}}
relationship_types: {SitsOn: {}}
node_types:
  Bench: {capabilities: {seat: Seat}}
  Guest: {requirements: [{seat: {capability: Seat, relationship: SitsOn}}]}
service_template:
  node_templates: ` + nodes)}})
	return pkg
}

func (r replica) holders() (names []string) {
	for _, entry := range must(r.ListResources(r.Context(), &orchestratorv1.ListResourcesRequest{}))(r.T).GetResources() {
		names = append(names, entry.GetHolders()...)
	}
	slices.Sort(names)
	return names
}

func TestTwentyDeploysOnTwoReplicasGetFiveSlots(t *testing.T) {
	for name, guest := range map[string]string{"dangling": danglingGuest, "select": selectingGuest} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			replicas, pkg := []replica{c.replica(false), c.replica(false)}, seating(t, guest)
			must(replicas[0].AddResources(t.Context(), &orchestratorv1.AddResourcesRequest{
				Package: seating(t, `{short: {type: Bench, count: 2}, long: {type: Bench, capabilities: {seat: {properties: {places: 3}}}}}`),
			}))(t)
			began := make([]string, 20)
			var racers sync.WaitGroup
			for i := range began {
				racers.Go(func() {
					name := &modelv1.DeploymentName{Name: fmt.Sprintf("guest%02d", i)}
					response, err := replicas[i%2].Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: name, Package: pkg})
					if began[i] = response.GetSummary().GetName().GetName(); err != nil {
						t.Error(err)
					}
				})
			}
			racers.Wait()
			winners := slices.DeleteFunc(began, func(name string) bool { return name == "" })
			if holders := replicas[1].holders(); len(winners) != 5 || !slices.Equal(holders, winners) {
				t.Fatalf("%q began, and %q hold the benches", winners, holders)
			}
			must(replicas[0].Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: &modelv1.DeploymentName{Name: winners[0]}}))(t)
			if holders := replicas[1].holders(); !slices.Equal(holders, winners[1:]) {
				t.Errorf("after an undeploy, %q hold the benches", holders)
			}
		})
	}
}

func TestDeploysThatLoseTheNameRelease(t *testing.T) {
	c := newCluster(t)
	replicas, pkg := []replica{c.replica(false), c.replica(false)}, seating(t, danglingGuest)
	must(replicas[0].AddResources(t.Context(), &orchestratorv1.AddResourcesRequest{Package: seating(t, `{bench: {type: Bench, count: 8}}`)}))(t)
	var racers sync.WaitGroup
	for i := range 8 {
		racers.Go(func() {
			if _, err := replicas[i%2].Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: pkg}); err != nil && !errors.Is(err, fault.ErrExists) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	if holders := replicas[0].holders(); !slices.Equal(holders, []string{"shop"}) {
		t.Errorf("%q hold the benches", holders)
	}
}

func TestAnOfferThatIsBoundDuringARunKeepsItsProvider(t *testing.T) {
	c := newCluster(t)
	a, b, park := c.replica(false), c.replica(false), &modelv1.DeploymentName{Name: "park"}
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{
		Name: park, Package: seating(t, `{bench: {type: Bench, capabilities: {seat: {directives: [external]}}}}`),
	}))(t)
	must(b.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: seating(t, lateGuest)}))(t)
	if state, steps := b.end(); state != modelv1.RunState_RUN_STATE_SUCCEEDED {
		t.Fatalf("the run ended as %v with %v", state, steps)
	}
	if _, err := a.Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: park}); !errors.Is(err, fault.ErrRefused) {
		t.Errorf("undeploying the provider gave %v", err)
	}
	must(a.Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: shop}))(t)
	must(b.Undeploy(t.Context(), &orchestratorv1.UndeployRequest{Name: park}))(t)
	if left := must(a.ListResources(t.Context(), &orchestratorv1.ListResourcesRequest{}))(t).GetResources(); len(left) > 0 {
		t.Errorf("the inventory still has %v", left)
	}
}
