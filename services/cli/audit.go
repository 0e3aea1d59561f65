package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
)

func (a *app) auditCommand() *cobra.Command {
	var since time.Duration
	command := &cobra.Command{
		Use:   "audit",
		Short: "Show who did what, and who was refused, in your projects or in one",
		RunE: func(command *cobra.Command, _ []string) error {
			if since <= 0 {
				return usagef("--since must be above zero")
			}
			request := &accessv1.AuditRequest{Since: timestamppb.New(time.Now().Add(-since))}
			if command.Flags().Changed("project") {
				request.OnlyProject = a.project
			}
			return a.withSession(command, func(ctx context.Context, s *session) error {
				entries, err := readAudit(ctx, s, request)
				if err == nil {
					showList(a, "entries", entries, "Nothing was recorded in that time.", a.stdout.Audit)
				}
				return err
			})
		},
	}
	command.Flags().DurationVar(&since, "since", 7*24*time.Hour, "go back by a `DURATION`")
	a.registerServer(command)
	return command
}

func readAudit(ctx context.Context, s *session, request *accessv1.AuditRequest) (entries []*accessv1.AuditEntry, err error) {
	if s.empty() {
		return nil, nil
	}
	err = s.do(ctx, func(ctx context.Context, c client) error {
		stream, err := c.Audit(ctx, request)
		if err != nil {
			return err
		}
		entries = nil
		return receive(s, stream, func(response *accessv1.AuditResponse) error {
			entries = append(entries, response.GetEntry())
			return nil
		})
	})
	return entries, err
}
