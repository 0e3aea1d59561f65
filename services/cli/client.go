package cli

import (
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
