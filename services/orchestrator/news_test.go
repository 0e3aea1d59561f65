package orchestrator_test

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/services/orchestrator"
)

func TestWhoeverAdoptsAProviderPassesOnItsNews(t *testing.T) {
	c := newCluster(t)
	a, park := c.replica(false), address.Deployment{Project: address.DefaultProject, Name: "park"}
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{
		Name: park.Proto(), Package: seating(t, `{bench: {type: Bench, capabilities: {seat: {directives: [external]}}}}`),
	}))(t)
	must(a.Deploy(t.Context(), &orchestratorv1.DeployRequest{Name: shop, Package: seating(t, danglingGuest)}))(t)
	a.stop()
	b := must(orchestrator.Open(t.Context(), orchestrator.Config{
		NATS: c.nats.Conn(), KeyFile: filepath.Join(c.dir, "key"), Log: slog.New(slog.DiscardHandler), Processor: newProcessor(),
	}))(t)
	defer b.Close()
	if err := b.DieBeforeTelling(t.Context(), park, shop.GetName()); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		errands := must(b.Status(t.Context(), &orchestratorv1.StatusRequest{Name: shop}))(t).GetStatus().GetErrands()
		untold := must(b.ListResources(t.Context(), &orchestratorv1.ListResourcesRequest{}))(t).GetResources()[0].GetUntold()
		if len(errands) == 1 && errands[0].GetState() == modelv1.ErrandState_ERRAND_STATE_NEEDLESS && !untold {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the holder's errands are %v, and news is left: %t", errands, untold)
		}
	}
}
