package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// errOvertaken means that errands have begun since the run that is being watched.
var errOvertaken = errors.New("the run is over")

// following says how a command goes along with the run that it has started.
type following struct {
	detach bool
	// since is when a resume was asked for. What ended before then is not news.
	since time.Time
}

func registerDetach(command *cobra.Command, detach *bool) {
	command.Flags().BoolVar(detach, "detach", false, "return once the run has started (needs a server)")
}

func (a *app) checkDetach(detach bool) error {
	if detach && a.server == "" {
		return usagef("--detach needs --server or %s: without a server, the run lives in this command", serverVariable)
	}
	return nil
}

// start makes a request that starts a run. Ctrl-C does not cut a call short, or
// the command could not tell whether there is a run to interrupt.
func start[Request, Response any](ctx context.Context, s *session,
	method func(client, context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (response Response, err error) {
	err = s.do(ctx, func(ctx context.Context, c client) (err error) {
		if err := ctx.Err(); err != nil {
			return err
		}
		response, err = method(c, context.WithoutCancel(ctx), request)
		return err
	})
	return response, err
}

// follow shows a run until it ends, and then its result.
func (a *app) follow(ctx context.Context, s *session, summary *modelv1.Summary, how following) error {
	if origin := s.origin(summary.GetUid()); origin != "" {
		a.setOrigin(origin)
	}
	if how.detach {
		a.detached(summary)
		return nil
	}
	began := summary.GetUpdated().AsTime()
	a.progress = a.narration().Progress(summary, how.since)
	stopNotices := a.relayNotices(s.host)
	summary, err := watch(ctx, s, summary, a.progress.Update)
	stopNotices()
	steps := a.progress.Close()
	a.progress = nil
	a.document["summary"] = a.exported(summary)
	switch {
	case err != nil && ctx.Err() != nil:
		a.leave(context.WithoutCancel(ctx), s, summary)
		return ctx.Err()
	case err != nil:
		return err
	}

	a.stderr.Warnings(steps)
	a.narration().Summary(summary)
	if left := view.Skipped(steps); len(left) > 0 && summary.GetWorkflow() == modelv1.Workflow_WORKFLOW_UNDEPLOY {
		a.stderr.LeftBehind(left)
		a.document["left_behind"] = exportedAll(a, left)
	}
	switch {
	case summary.GetState() != modelv1.RunState_RUN_STATE_SUCCEEDED:
		return a.unfinished(summary, steps)
	case summary.GetWorkflow() != modelv1.Workflow_WORKFLOW_UNDEPLOY:
		shown := a.showResults(ctx, s, summary.GetName())
		return cmp.Or(a.awaitFollowers(ctx, s, summary.GetName(), began), shown)
	case s.embedded():
		return s.home.ForgetOrigin(summary.GetUid())
	}
	return nil
}

// watch reports a run's changes until it is no longer running, across any loss
// of the orchestrator. It returns the latest summary even with an error.
func watch(ctx context.Context, s *session, run *modelv1.Summary, update func(*modelv1.Summary, []*modelv1.StepStatus)) (*modelv1.Summary, error) {
	name := run.GetName()
	err := s.do(ctx, func(ctx context.Context, c client) error {
		if s.lostHost {
			_, err := c.Resume(ctx, &orchestratorv1.ResumeRequest{Name: name, Mode: orchestratorv1.ResumeMode_RESUME_MODE_CONTINUE})
			// A run that has ended meanwhile has nothing to go on with.
			if err != nil && !errors.Is(err, fault.ErrRefused) {
				return err
			}
		}
		stream, err := c.Watch(ctx, &orchestratorv1.WatchRequest{Name: name, Uid: run.GetUid()})
		if err != nil {
			return err
		}
		return receive(s, stream, func(response *orchestratorv1.WatchResponse) error {
			switch latest := response.GetSummary(); {
			case latest.GetUid() != run.GetUid():
				return fault.ErrNotFound
			case latest.GetRun() > run.GetRun() && latest.GetRun()-run.GetRun() <= latest.GetErrandStreak():
				return errOvertaken
			case latest.GetRun() != run.GetRun():
				return fmt.Errorf("another command has begun the %s of %q", view.RunName(latest), name.GetName())
			}
			run = response.GetSummary()
			update(run, response.GetSteps())
			return nil
		})
	})
	switch {
	case errors.Is(err, errOvertaken):
	case !errors.Is(err, fault.ErrNotFound):
		return run, err
	case run.GetWorkflow() != modelv1.Workflow_WORKFLOW_UNDEPLOY:
		return run, fmt.Errorf("another command has undeployed %q", name.GetName())
	}
	// Only an undeploy that succeeds takes the name away, and only a run that succeeds lets an errand begin.
	ended := proto.CloneOf(run)
	ended.State, ended.Done, ended.Running, ended.Failed = modelv1.RunState_RUN_STATE_SUCCEEDED, run.GetTotal(), 0, 0
	return ended, nil
}

func (a *app) detached(summary *modelv1.Summary) {
	a.document["summary"] = a.exported(summary)
	name := summary.GetName().GetName()
	a.narration().Sayf("The %s of %s goes on at the server.", view.RunName(summary), name)
	a.narration().Advise(
		view.Advice{Command: a.commandLine("status", name), Purpose: "see how far it is"},
		view.Advice{Command: a.commandLine("logs", name, "-f"), Purpose: "follow its output"},
		view.Advice{Command: a.commandLine("cancel", name), Purpose: "stop it"})
}

// leave answers Ctrl-C. A server carries on, but an embedded run has nobody to
// drive it once this command has gone.
func (a *app) leave(ctx context.Context, s *session, summary *modelv1.Summary) {
	if !s.embedded() {
		a.detached(summary)
		return
	}
	response, err := call(ctx, s, client.Interrupt, &orchestratorv1.InterruptRequest{Name: summary.GetName()})
	if err != nil {
		a.stderr.Error(err)
		return
	}
	summary = response.GetSummary()
	a.document["summary"] = a.exported(summary)
	a.stderr.Summary(summary)
	if summary.GetState() == modelv1.RunState_RUN_STATE_INTERRUPTED {
		a.stderr.Sayf("\nNo new operation will start. Scripts that have started run on, and their results are kept.")
	}
	a.advise(a.stderr, summary, nil)
}

func (a *app) unfinished(summary *modelv1.Summary, steps []*modelv1.StepStatus) error {
	a.stderr.Failures(steps)
	a.advise(a.stderr, summary, steps)
	a.document["failures"] = exportedAll(a, slices.DeleteFunc(steps, func(step *modelv1.StepStatus) bool {
		return step.GetState() != modelv1.StepState_STEP_STATE_FAILED && !isUnknown(step)
	}))
	a.document["error"] = fmt.Sprintf("%s %s", view.RunName(summary), export.Name(summary.GetState()))
	return exitFailed
}

func isUnknown(step *modelv1.StepStatus) bool {
	return step.GetState() == modelv1.StepState_STEP_STATE_UNKNOWN
}

// advise says how to go on from a run that has stopped short.
func (a *app) advise(screen *view.Screen, summary *modelv1.Summary, steps []*modelv1.StepStatus) {
	name := summary.GetName().GetName()
	var advice []view.Advice
	add := func(purpose, verb string, flags ...string) {
		advice = append(advice, view.Advice{Command: a.commandLine(verb, name, flags...), Purpose: purpose})
	}
	switch state := summary.GetState(); {
	case state == modelv1.RunState_RUN_STATE_RUNNING || state == modelv1.RunState_RUN_STATE_SUCCEEDED:
		return
	case slices.ContainsFunc(steps, isUnknown):
		add("run what is unknown again, and go on", "resume", "--retry")
		add("count it as done, and go on", "resume", "--skip")
	case state == modelv1.RunState_RUN_STATE_FAILED:
		add("see all output", "logs")
		add("run what failed again, as it was deployed, and go on", "resume")
		add("count it as done, and go on", "resume", "--skip")
		switch summary.GetWorkflow() {
		case modelv1.Workflow_WORKFLOW_DEPLOY, modelv1.Workflow_WORKFLOW_CHANGE:
			add("go on with a corrected template or inputs", "update", "[PATH]")
		case modelv1.Workflow_WORKFLOW_UNDEPLOY:
			add("go on with corrected scripts", "update", "PATH", "--mend")
		}
	default:
		add("go on", "resume")
	}
	switch {
	case summary.GetRunning() > 0:
		add("end the scripts that still run", "cancel")
	case summary.GetWorkflow() == modelv1.Workflow_WORKFLOW_CHANGE:
		if !slices.ContainsFunc(steps, isUnknown) {
			add("go back to the last revision that succeeded", "rollback")
		}
	case summary.GetWorkflow() != modelv1.Workflow_WORKFLOW_UNDEPLOY:
		add("remove what was built", "undeploy")
	default:
		add("remove the deployment whatever fails", "undeploy", "--force")
	}
	screen.Advise(advice...)
}
