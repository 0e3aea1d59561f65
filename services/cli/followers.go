package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/fault"
	inventoryv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/inventory/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/inventory"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// The pauses between looks at the deployments that follow a change.
const (
	firstLook = 10 * time.Millisecond
	lastLook  = time.Second
)

// follower is a deployment that holds a changed offer, with its latest errand for that.
type follower struct {
	name   string
	errand *modelv1.ErrandStatus
}

// awaitFollowers waits for the deployments that follow what another has changed
// of its offers since some time, however indirectly, and says how each has fared.
func (a *app) awaitFollowers(ctx context.Context, s *session, provider *modelv1.DeploymentName, since time.Time) error {
	var before []follower
	for wait, wasQuiet, announced := firstLook, false, false; ; wait = min(wait*3/2, lastLook) {
		followers, quiet, err := lookAtFollowers(ctx, s, provider, since)
		switch {
		case err != nil:
			return err
		// One look is not of one moment, so it takes two that agree.
		case quiet && (len(followers) == 0 || wasQuiet && slices.EqualFunc(followers, before, follower.equal)):
			return a.reportFollowers(provider.GetName(), followers)
		case !quiet && !announced && len(followers) > 0:
			a.narration().Sayf("\nWaiting for the deployments that use %s.", provider.GetName())
			announced = true
		}
		if before, wasQuiet = followers, quiet; quiet {
			continue
		}
		if !pause.For(ctx, wait) {
			return ctx.Err()
		}
	}
}

func (f follower) equal(other follower) bool {
	return f.name == other.name && proto.Equal(f.errand, other.errand)
}

// lookAtFollowers is quiet if none of them is at work, or about to be.
func lookAtFollowers(ctx context.Context, s *session, provider *modelv1.DeploymentName, since time.Time) (followers []follower, quiet bool, err error) {
	listed, err := call(ctx, s, client.ListResources, &orchestratorv1.ListResourcesRequest{Project: provider.GetProject()})
	if err != nil {
		return nil, false, err
	}
	names, quiet := holdersFrom(listed.GetResources(), provider.GetName())
	for _, name := range names {
		response, err := call(ctx, s, client.Status, &orchestratorv1.StatusRequest{Name: &modelv1.DeploymentName{Project: provider.GetProject(), Name: name}})
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return nil, false, err
		}
		errand := latestFollowing(response.GetStatus(), since)
		if errand == nil {
			continue
		}
		summary := response.GetStatus().GetSummary()
		waits := errand.GetState() == modelv1.ErrandState_ERRAND_STATE_WAITING && (summary.GetErrandDue() || summary.GetState() == modelv1.RunState_RUN_STATE_RUNNING)
		followers, quiet = append(followers, follower{name, errand}), quiet && !waits && errand.GetRunState() != modelv1.RunState_RUN_STATE_RUNNING
	}
	return followers, quiet, nil
}

// holdersFrom returns the deployments that hold a provider's offers, then those
// that hold theirs, and so on, and whether all have been told of any change.
func holdersFrom(entries []*inventoryv1.Entry, provider string) (names []string, told bool) {
	offers := map[string][]*inventoryv1.Entry{}
	for _, entry := range entries {
		offers[entry.GetDeployment()] = append(offers[entry.GetDeployment()], entry)
	}
	seen, told := map[string]bool{}, true
	for open := []string{provider}; len(open) > 0; open = open[1:] {
		for _, entry := range offers[open[0]] {
			told = told && !entry.GetUntold()
			for _, holder := range entry.GetHolders() {
				if !seen[holder] {
					seen[holder], names, open = true, append(names, holder), append(open, holder)
				}
			}
		}
	}
	return names, told
}

// latestFollowing returns the last errand that follows an offer, unless it was over before some time.
func latestFollowing(status *modelv1.Status, since time.Time) *modelv1.ErrandStatus {
	var latest *modelv1.ErrandStatus
	for _, errand := range status.GetErrands() {
		recent := errand.GetState() == modelv1.ErrandState_ERRAND_STATE_WAITING || errand.GetRunState() == modelv1.RunState_RUN_STATE_RUNNING ||
			!errand.GetSince().AsTime().Before(since)
		// A second errand that finds the work done says less than the one that did it.
		repeats := errand.GetState() == modelv1.ErrandState_ERRAND_STATE_MERGED ||
			errand.GetState() == modelv1.ErrandState_ERRAND_STATE_NEEDLESS && latest.GetRunState() == modelv1.RunState_RUN_STATE_SUCCEEDED
		if inventory.Follows(errand.GetId()) && recent && !repeats {
			latest = errand
		}
	}
	return latest
}

func (a *app) reportFollowers(provider string, followers []follower) error {
	if len(followers) == 0 {
		return nil
	}
	documents, advice := map[string]any{}, []view.Advice{}
	a.narration().Sayf("")
	for _, f := range followers {
		documents[f.name] = a.exported(f.errand)
		switch errand := f.errand; {
		case errand.GetRunState() == modelv1.RunState_RUN_STATE_SUCCEEDED:
			a.narration().Sayf("%s has followed the change.", f.name)
		case errand.GetState() == modelv1.ErrandState_ERRAND_STATE_NEEDLESS:
			a.narration().Sayf("%s had nothing to do for the change.", f.name)
		case errand.GetState() == modelv1.ErrandState_ERRAND_STATE_BEGUN:
			a.stderr.Sayf("%s has not followed the change: the state of its update is %s.", f.name, export.Name(errand.GetRunState()))
			advice = append(advice, view.Advice{Command: a.commandLine("status", f.name), Purpose: "see where it stopped"})
		default:
			a.stderr.Sayf("%s has not followed the change: %s.", f.name, errand.GetCause())
			advice = append(advice, view.Advice{Command: a.commandLine("status", f.name), Purpose: "see how it stands"})
		}
	}
	a.document["followers"] = documents
	if len(advice) == 0 {
		return nil
	}
	a.stderr.Advise(advice...)
	a.document["error"] = fmt.Sprintf("%s has changed, but not every deployment that uses it has followed", provider)
	return exitFailed
}
