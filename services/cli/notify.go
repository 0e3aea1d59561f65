package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	notifyv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

func (a *app) notifyCommand() *cobra.Command {
	var values inputFlags
	var detach, wait bool
	request := &notifyv1.NotifyRequest{}
	command := &cobra.Command{
		Use:   "notify NAME NODE EVENT",
		Short: "Tell a deployment of an event, which sets attributes and fires triggers",
		Long: "Tell a deployment of an event, and follow the runs that its triggers cause. NODE is an instance, a relationship, or a " +
			"node template for each of its instances. EVENT is one of its notifications, or any name that a trigger listens for.",
		Example: "  tutti notify shop web_0 Monitor.measured -i percent=93",
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			request.Node, request.Event, request.Id = args[1], args[2], cmp.Or(request.GetId(), rand.Text())
			if request.Values, err = a.readInputs(values); err != nil {
				return err
			}
			if detach && wait {
				return usagef("--detach and --wait exclude each other")
			}
			return a.checkDetach(detach)
		},
	}
	values.register(command)
	registerDetach(command, &detach)
	command.Flags().BoolVar(&wait, "wait", false, "follow the runs even if another is under way, which a script of that run must not do")
	command.Flags().StringVar(&request.Id, "id", "", "do nothing if a notification with this `ID` has been heard already")
	return a.deploymentCommand(command, func(ctx context.Context, s *session, name *modelv1.DeploymentName) error {
		request.Name = name
		asked := time.Now()
		response, err := start(ctx, s, client.Notify, request)
		if err != nil {
			return err
		}
		// A script must not wait: the errands may need its run to end, or its host.
		summary := response.GetSummary()
		busy := summary.GetState() == modelv1.RunState_RUN_STATE_RUNNING || summary.GetRunning() > 0 || os.Getenv("DEPLOYMENT_ID") != ""
		follow := wait || !detach && !busy
		// A run that the notification has caused has reported the followers already.
		if err := a.react(ctx, s, response, follow); err != nil || !follow || a.document["followers"] != nil {
			return err
		}
		return a.awaitFollowers(ctx, s, name, asked)
	})
}

// react shows what a notification has caused.
func (a *app) react(ctx context.Context, s *session, response *notifyv1.NotifyResponse, follow bool) error {
	summary := response.GetSummary()
	a.document["summary"], a.document["reaction"] = a.exported(summary), a.exported(response.GetReaction())
	a.narration().Reaction(response.GetReaction())
	var errands []string
	var refusal error
	for _, firing := range response.GetReaction().GetFirings() {
		errands = append(errands, firing.GetErrands()...)
		if firing.GetState() == modelv1.FiringState_FIRING_STATE_REFUSED {
			refusal = fmt.Errorf("trigger %s could not fire", firing.GetTrigger())
		}
	}
	if follow {
		return cmp.Or(a.followErrands(ctx, s, summary, errands), refusal)
	}
	if len(errands) > 0 {
		a.narration().Sayf("The actions will run in their turn. See them with: %s", a.commandLine("status", summary.GetName().GetName()))
	}
	return refusal
}

// followErrands shows each errand to its end, and then those that their runs have caused. It stops at one that holds the others up.
func (a *app) followErrands(ctx context.Context, s *session, summary *modelv1.Summary, ids []string) (refusal error) {
	var ended []*modelv1.ErrandStatus
	defer func() { a.document["errands"] = exportedAll(a, ended) }()
	for ; len(ids) > 0; ids = ids[1:] {
		response, err := a.awaitErrand(ctx, s, summary, ids[0])
		if err != nil {
			return err
		}
		errand, latest := response.GetErrand(), response.GetSummary()
		ended, a.document["summary"] = append(ended, errand), a.exported(latest)
		a.narration().Errand(errand)
		switch errand.GetState() {
		case modelv1.ErrandState_ERRAND_STATE_NEEDLESS:
		case modelv1.ErrandState_ERRAND_STATE_WAITING:
			a.advise(a.stderr, latest, nil)
			return errors.New("the action has to wait")
		case modelv1.ErrandState_ERRAND_STATE_BEGUN:
			if err := a.followErrand(ctx, s, errand, latest); err != nil {
				return err
			}
			caused, err := errandsCausedBy(ctx, s, summary.GetName(), errand.GetRun())
			if err != nil {
				return err
			}
			ids = append(ids, caused...)
		default:
			refusal = errors.New("an action was not carried out")
		}
	}
	return refusal
}

// errandsCausedBy returns the ids of the errands that notifications asked for during a run.
func errandsCausedBy(ctx context.Context, s *session, name *modelv1.DeploymentName, run uint32) (ids []string, err error) {
	response, err := call(ctx, s, client.Status, &orchestratorv1.StatusRequest{Name: name})
	for _, errand := range response.GetStatus().GetErrands() {
		if errand.GetDuring() == run {
			ids = append(ids, errand.GetId())
		}
	}
	return ids, err
}

func (a *app) awaitErrand(ctx context.Context, s *session, summary *modelv1.Summary, id string) (response *notifyv1.AwaitErrandResponse, err error) {
	name := summary.GetName()
	err = s.do(ctx, func(ctx context.Context, c client) (err error) {
		if err := s.carryOn(ctx, c, name); err != nil {
			return err
		}
		response, err = c.AwaitErrand(ctx, &notifyv1.AwaitErrandRequest{Name: name, Errand: id})
		return err
	})
	if err != nil && ctx.Err() != nil {
		a.leave(context.WithoutCancel(ctx), s, summary)
		return nil, ctx.Err()
	}
	return response, err
}

// followErrand follows an errand's run, unless another has begun since. It notes in errand how the run ended.
func (a *app) followErrand(ctx context.Context, s *session, errand *modelv1.ErrandStatus, latest *modelv1.Summary) error {
	if errand.GetRun() != latest.GetRun() {
		if errand.GetRunState() != modelv1.RunState_RUN_STATE_SUCCEEDED {
			return errors.New("the action's run did not succeed")
		}
		return nil
	}
	err := a.follow(ctx, s, latest, following{})
	// The summary says how a run that did not succeed stands.
	if errand.RunState = modelv1.RunState_RUN_STATE_UNSPECIFIED; err == nil {
		errand.RunState = modelv1.RunState_RUN_STATE_SUCCEEDED
	}
	return err
}
