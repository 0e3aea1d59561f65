package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// Errands describes the latest errands that have left the agenda, and then those that are on it.
func (d *Deployment) Errands() []*modelv1.ErrandStatus {
	all := d.pastErrands()
	for _, errand := range d.agenda.pending {
		all = append(all, errandStatus(errand, modelv1.ErrandState_ERRAND_STATE_WAITING, errand.GetAdded().AsTime(), d.errandsWaitFor()))
	}
	return all
}

// pastErrands brings up to date the errand that began the latest run.
func (d *Deployment) pastErrands() []*modelv1.ErrandStatus {
	past := slices.Clone(d.agenda.past)
	for i, status := range past {
		if status.GetRun() == d.run {
			past[i] = proto.CloneOf(status)
			past[i].RunState = d.runState()
		}
	}
	return past
}

func (d *Deployment) errandsWaitFor() string {
	switch state := d.runState(); {
	case state == modelv1.RunState_RUN_STATE_RUNNING:
		return "a run is under way"
	case state != modelv1.RunState_RUN_STATE_SUCCEEDED:
		return "the last run has not succeeded: resume it, or begin another"
	case d.agenda.held:
		return "it was interrupted: resume to go on"
	}
	return "its turn is coming"
}

func errandStatus(errand *enginev1.Errand, state modelv1.ErrandState, since time.Time, cause string) *modelv1.ErrandStatus {
	return &modelv1.ErrandStatus{
		Id: errand.GetId(), Author: errand.GetAuthor(), Description: describeErrand(errand),
		State: state, Since: timestamppb.New(since), Cause: cause, During: errand.GetDuring(),
	}
}

func describeErrand(errand *enginev1.Errand) string {
	switch resize := errand.GetResize(); {
	case errand.GetRun() != nil:
		return "run " + errand.GetRun().GetWorkflow()
	case errand.GetHeal() != nil:
		return "heal " + strings.Join(errand.GetHeal().GetNodes(), ", ")
	case resize == nil:
		return "update"
	case resize.GetBy() > 0:
		return fmt.Sprintf("scale %s out by %d", resize.GetTemplate(), resize.GetBy())
	case resize.GetBy() < 0:
		return fmt.Sprintf("scale %s in by %d", resize.GetTemplate(), -resize.GetBy())
	default:
		return fmt.Sprintf("scale %s to %d", resize.GetTemplate(), resize.GetTo())
	}
}
