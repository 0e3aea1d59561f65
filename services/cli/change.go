package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/engine"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	"github.com/tutti-tosca/tutti/pkg/pause"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// changeFlags are what update, rollback, scale and heal have in common.
type changeFlags struct {
	allowReplace, yes, detach bool
	batch                     batchFlag
}

// changeCommand completes a command that changes a deployment.
func (a *app) changeCommand(command *cobra.Command, f *changeFlags) *cobra.Command {
	command.Flags().BoolVar(&f.allowReplace, "allow-replace", false, "let the change replace and remove nodes, which loses what they hold")
	command.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask for confirmation; this does not allow replacing or removing")
	f.batch.register(command)
	registerDetach(command, &f.detach)
	a.registerServer(command)
	return command
}

// changing is one command's request for a change.
type changing struct {
	*app
	request *changev1.ChangeRequest
	flags   changeFlags
	// template is nil unless the request has a package.
	template *template
	// workedOut is called once the orchestrator has answered.
	workedOut func()
}

// changing checks the command line's part of a request, whose kind is still to be set.
func (a *app) changing(name string, flags changeFlags) (c *changing, err error) {
	request := &changev1.ChangeRequest{Id: rand.Text(), AllowReplace: flags.allowReplace, Batch: uint32(flags.batch), NoWait: true}
	if request.Name, err = a.deploymentName(name); err != nil {
		return nil, err
	}
	return &changing{app: a, request: request, flags: flags, workedOut: collectSeldom()}, a.checkDetach(flags.detach)
}

// run shows the difference, has it confirmed if need be, and follows the run.
func (c *changing) run(command *cobra.Command) error {
	return c.withSession(command, func(ctx context.Context, s *session) error {
		// A saved plan has been read already, so only what it destroys is asked about.
		c.request.DryRun = interactive() && !c.flags.yes && len(c.request.GetSaved()) == 0
		response, err := c.ask(ctx, s)
		if c.workedOut(); err != nil {
			return err
		}
		c.showDifference(response)
		if response.GetRevision() == 0 {
			return nil
		}
		if response.GetSummary() == nil {
			if err := c.consent(ctx, s, response); err != nil {
				return err
			}
			c.request.DryRun, c.request.Expect = false, response.GetFingerprint()
			if response, err = c.ask(ctx, s); err != nil {
				return err
			}
			c.findings = diag.List{} // They have been shown.
		}
		if c.template != nil {
			s.noteTemplate(response.GetSummary().GetUid(), c.template)
		}
		return c.follow(ctx, s, response.GetSummary(), following{detach: c.flags.detach})
	})
}

// ask makes the request when its turn has come, and uploads the files that the orchestrator lacks.
func (c *changing) ask(ctx context.Context, s *session) (*changev1.ChangeResponse, error) {
	if s.empty() {
		return nil, engine.NotFound(address.Deployment{Project: c.project, Name: c.request.GetName().GetName()})
	}
	response, err := supplying(func() (*changev1.ChangeResponse, error) { return c.askInTurn(ctx, s) },
		c.uploadFrom(ctx, s, c.template, c.request.GetUpdate().GetPackage()))
	if err != nil {
		return nil, err
	}
	return response, c.takeFindings(response.GetDiagnostics())
}

func (c *changing) askInTurn(ctx context.Context, s *session) (*changev1.ChangeResponse, error) {
	for {
		response, err := start(ctx, s, client.Change, c.request)
		if err != nil || response.GetBehind() == nil {
			return response, err
		}
		if err := c.awaitTurn(ctx, s, response.GetBehind()); err != nil {
			return nil, err
		}
	}
}

func (c *changing) takeFindings(diagnostics []*modelv1.Diagnostic) error {
	if c.template != nil {
		return c.report(c.template, diagnostics)
	}
	// The user has seen how the template is written, and has not brought it up.
	diagnostics = slices.DeleteFunc(diagnostics, func(d *modelv1.Diagnostic) bool {
		return diag.Code(d.GetCode()) == diag.Nonstandard && d.GetSeverity() != modelv1.Severity_SEVERITY_ERROR
	})
	return c.stopOnErrors(diagnostics...)
}

// awaitTurn waits here and not in the request, so that Ctrl-C leaves nothing to happen later.
func (c *changing) awaitTurn(ctx context.Context, s *session, run *modelv1.Summary) error {
	c.noticef("Waiting for the %s of %s to end. Press Ctrl-C to give up.", view.RunName(run), run.GetName().GetName())
	for {
		err := s.do(ctx, func(ctx context.Context, c client) error {
			stream, err := c.Watch(ctx, &orchestratorv1.WatchRequest{Name: run.GetName(), Uid: run.GetUid()})
			if err != nil {
				return err
			}
			return receive(s, stream, func(response *orchestratorv1.WatchResponse) error {
				run = response.GetSummary()
				return nil
			})
		})
		if err != nil || run.GetRunning() == 0 {
			return err
		}
		// A watch ends with an interruption, which the run's scripts outlast.
		if !pause.For(ctx, quietWait) {
			return ctx.Err()
		}
	}
}

func (c *changing) showDifference(response *changev1.ChangeResponse) {
	c.showFindings()
	c.document["changed"] = response.GetRevision() != 0
	if response.GetRevision() != 0 {
		c.document["revision"] = response.GetRevision()
	}
	if response.GetDifference() != nil {
		c.document["difference"] = c.exported(response.GetDifference())
	}
	if len(response.GetRefused()) > 0 {
		c.document["refused"] = response.GetRefused()
	}
	switch {
	case response.GetRevision() == 0:
		c.narration().Sayf("%s: nothing to change.", c.request.GetName().GetName())
	case response.GetDifference() != nil:
		c.narration().Difference(response.GetDifference())
	}
}

// consent fails unless the user agrees to the difference that has been shown.
func (c *changing) consent(ctx context.Context, s *session, response *changev1.ChangeResponse) error {
	name, refused := c.request.GetName().GetName(), response.GetRefused()
	if !interactive() {
		return fmt.Errorf("nothing was changed, as replacing or removing a node can lose data:\n%s\ngive --allow-replace to go ahead",
			view.Losses(response.GetDifference(), refused))
	}
	s.stepAside()
	if len(refused) == 0 {
		return c.confirm(ctx, fmt.Sprintf("Change %q?", name))
	}
	c.stderr.Sayf("Replacing or removing a node can lose data:\n%s", view.Losses(response.GetDifference(), refused))
	c.request.AllowReplace = true
	return c.expectAnswer(ctx, fmt.Sprintf("Type yes to change %q:", name), "yes")
}
