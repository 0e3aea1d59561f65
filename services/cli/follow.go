package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/export"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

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
