package cli

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	notifyv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// client has the methods of every public service.
type client struct {
	accessv1.AccessServiceClient
	accountv1.AccountServiceClient
	backupv1.BackupServiceClient
	changev1.ChangeServiceClient
	eventsv1.EventServiceClient
	fleetv1.FleetServiceClient
	notifyv1.NotifyServiceClient
	orchestratorv1.OrchestratorServiceClient
}

func newClient(conn grpc.ClientConnInterface) client {
	return client{
		AccessServiceClient:       accessv1.NewAccessServiceClient(conn),
		AccountServiceClient:      accountv1.NewAccountServiceClient(conn),
		BackupServiceClient:       backupv1.NewBackupServiceClient(conn),
		ChangeServiceClient:       changev1.NewChangeServiceClient(conn),
		EventServiceClient:        eventsv1.NewEventServiceClient(conn),
		FleetServiceClient:        fleetv1.NewFleetServiceClient(conn),
		NotifyServiceClient:       notifyv1.NewNotifyServiceClient(conn),
		OrchestratorServiceClient: orchestratorv1.NewOrchestratorServiceClient(conn),
	}
}

// call makes a request that is safe to repeat.
func call[Request, Response any](ctx context.Context, s *session,
	method func(client, context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (response Response, err error) {
	err = s.do(ctx, func(ctx context.Context, c client) (err error) {
		response, err = method(c, ctx, request)
		return err
	})
	return response, err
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

// receive hands each response of a stream to use.
func receive[Response any](s *session, stream grpc.ServerStreamingClient[Response], use func(*Response) error) error {
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		s.answered()
		if err := use(response); err != nil {
			return err
		}
	}
}
