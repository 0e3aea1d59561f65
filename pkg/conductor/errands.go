package conductor

import (
	"context"
	"fmt"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/engine"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/replay"
	"github.com/tutti-tosca/tutti/pkg/trigger"
)

// RunErrand implements owner.ErrandRunner.
func (c *Conductor) RunErrand(ctx context.Context, name address.Deployment, errand *enginev1.Errand) (string, error) {
	if run := errand.GetRun(); run != nil {
		response, err := c.runOnRequest(ctx, name, &orchestratorv1.RunRequest{Id: errand.GetId(), Workflow: run.GetWorkflow()})
		if err == nil && response.GetSummary() == nil {
			err = explain(response.GetDiagnostics())
		}
		return "", err
	}
	d, err := replay.Existing(ctx, c.store, name)
	if err != nil {
		return "", err
	}
	if d.NextErrand().GetId() != errand.GetId() {
		return "", engine.ErrStale
	}
	request := &changev1.ChangeRequest{Name: name.Proto(), Id: errand.GetId()}
	switch resize := errand.GetResize(); {
	case errand.GetRefresh() != nil:
		request.Kind = &changev1.ChangeRequest_Update{Update: &changev1.Update{}}
	case errand.GetHeal() != nil:
		request.Kind = &changev1.ChangeRequest_Heal{Heal: &changev1.Heal{Nodes: errand.GetHeal().GetNodes()}}
	default:
		room := d.Room(resize.GetTemplate())
		if room == nil {
			return "", fmt.Errorf("no trigger scales %s any more", resize.GetTemplate())
		}
		count := trigger.Resized(room, resize)
		if count == room.GetCount() {
			return fmt.Sprintf("its count is %d, and the bounds are %d to %d", count, room.GetLeast(), room.GetMost()), nil
		}
		request.Kind = &changev1.ChangeRequest_Scale{Scale: &changev1.Scale{Counts: map[string]uint32{resize.GetTemplate(): count}}}
	}
	switch response, err := c.change(ctx, d, request, errand.GetAuthor()); {
	case err != nil:
		return "", err
	case len(response.GetRefused()) > 0:
		return "", fmt.Errorf("it would replace or remove %s: allow that with tutti update --allow-replace", strings.Join(response.GetRefused(), ", "))
	case response.GetDifference() == nil && response.GetSummary() == nil:
		return "", explain(response.GetDiagnostics())
	}
	return "nothing has changed", nil
}

// OnErrands returns the deployments of this replica that are running an errand, or about to.
func (c *Conductor) OnErrands(ctx context.Context) (names []address.Deployment, err error) {
	for _, name := range c.replica.Deployments() {
		summary, err := c.Summary(ctx, name)
		if err != nil {
			return nil, err
		}
		if summary.GetErrandDue() || summary.GetState() == modelv1.RunState_RUN_STATE_RUNNING && summary.GetErrandStreak() > 0 {
			names = append(names, name)
		}
	}
	return names, nil
}
