package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/export"
	clusterv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/cluster/v1"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
)

func (a *app) eventsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "events [NAME]",
		Short: "Follow the changes of a project's deployments, or of one",
		Long:  "Follow the changes of a project's deployments, or of one, until Ctrl-C. With --format json, each is a line of JSON.",
		RunE: func(command *cobra.Command, args []string) error {
			request := &eventsv1.EventsRequest{Project: a.project}
			if len(args) > 0 {
				if _, err := a.deploymentName(args[0]); err != nil {
					return err
				}
				request.Deployment = args[0]
			}
			return a.withSession(command, func(ctx context.Context, s *session) error { return a.events(ctx, s, request) })
		},
	}
	a.registerServer(command)
	return command
}

func (a *app) events(ctx context.Context, s *session, request *eventsv1.EventsRequest) error {
	s.follower = true
	greeting := "Following events. Press Ctrl-C to stop."
	return s.do(ctx, func(ctx context.Context, c client) error {
		stream, err := c.Events(ctx, request)
		if err != nil {
			return err
		}
		return receive(s, stream, func(response *eventsv1.EventsResponse) error {
			if response.GetChange() != nil {
				return a.showChange(response.GetChange())
			}
			// From here on the output is lines, which no closing document may spoil.
			a.printed = true
			a.stderr.Sayf("%s", greeting)
			greeting = "Following events again. Those in between are lost: 'tutti list' shows how things stand."
			return nil
		})
	})
}

func (a *app) showChange(change *clusterv1.Change) error {
	if a.json {
		return export.JSON(a.stdout, change, export.Options{Compact: true})
	}
	a.stdout.Change(change)
	return a.stdout.Err()
}
