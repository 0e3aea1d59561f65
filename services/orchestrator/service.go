// Package orchestrator serves Tutti's public API, and the API that agents dial.
package orchestrator

import (
	"context"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/account/book"
	"github.com/tutti-tosca/tutti/pkg/address"
	"github.com/tutti-tosca/tutti/pkg/conductor"
	"github.com/tutti-tosca/tutti/pkg/dispatch"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	notifyv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
	"github.com/tutti-tosca/tutti/pkg/grant"
	"github.com/tutti-tosca/tutti/pkg/owner"
	"github.com/tutti-tosca/tutti/pkg/pki"
	"github.com/tutti-tosca/tutti/pkg/reach"
	"github.com/tutti-tosca/tutti/pkg/retention"
	"github.com/tutti-tosca/tutti/pkg/store"
	"github.com/tutti-tosca/tutti/pkg/telemetry"
)

// Config is what a replica is wired to.
type Config struct {
	NATS *nats.Conn
	// KeyFile holds the store's key. It is made along with a new store.
	KeyFile   string
	Processor processorv1.ProcessorServiceClient
	// Embedded interrupts the runs that an earlier process left going, so that a
	// command which only looks at a deployment never starts a script.
	Embedded  bool
	Retention retention.Policy
	// Copies is how many NATS servers hold the data, or zero for one.
	Copies int
	// Advertise lists the addresses at which agents can reach this replica.
	Advertise []string
	// Home has the sockets of containers, if the replica is embedded.
	Home reach.Home
	// server is set by Serve.
	server *reach.Server
	// AgentCertificateLife is fleet.DefaultCertificateLife if zero.
	AgentCertificateLife time.Duration
	// Telemetry may be nil.
	Telemetry *telemetry.Telemetry
	Log       *slog.Logger
}

// unimplemented lies deeper in a Service than the conductor does, whose methods thus prevail.
type unimplemented struct {
	orchestratorv1.UnimplementedOrchestratorServiceServer
	changev1.UnimplementedChangeServiceServer
}

// Service is one replica of the orchestrator. Its conductor takes the requests that lead to runs.
type Service struct {
	*conductor.Conductor
	unimplemented

	store          *store.Store
	conn           *nats.Conn
	authority      *pki.Authority
	gate           *access.Gate
	replica        *owner.Replica
	dispatcher     *dispatch.Dispatcher
	fleet          *fleet.Registry
	machines       *reach.Agents
	grants         *grant.Grants
	accounts       *book.Book
	collector      *retention.Collector
	stopCollecting func()
}

// Open starts a replica, which goes on with any work that has no owner.
func Open(ctx context.Context, config Config) (*Service, error) {
	st, err := store.Open(ctx, config.NATS, config.KeyFile, store.WithCopies(config.Copies))
	if err != nil {
		return nil, err
	}
	authority, err := pki.New(st.Key())
	if err != nil {
		return nil, err
	}
	s := wire(st, authority, config)
	s.stopCollecting = s.collector.Start(config.Log)
	if err = s.fleet.Start(); err == nil && config.Embedded {
		err = s.InterruptOrphans(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.replica.AdoptOrphans()
	return s, nil
}

// wire puts a replica together, and starts none of its parts.
func wire(st *store.Store, authority *pki.Authority, config Config) *Service {
	s := &Service{
		store: st, conn: config.NATS, authority: authority, gate: access.NewGate(st, config.Embedded, config.Log),
		grants: grant.New(st), accounts: book.New(st, config.Embedded), collector: retention.New(st, config.Retention),
	}
	s.fleet = fleet.New(fleet.Config{
		Store: st, Authority: authority, CertificateLife: config.AgentCertificateLife, Advertise: config.Advertise, Log: config.Log,
		Revoked: func(ctx context.Context, agent address.Agent) { s.dispatcher.StandIn(ctx, agent, s.fleet.IsRevoked) },
	})
	s.reachMachines(config)
	s.Conductor = conductor.New(conductor.Config{
		Store: st, NATS: config.NATS, Processor: config.Processor, Accounts: s.accounts, Fleet: s.fleet, Machines: s.machines,
		Embedded: config.Embedded, Log: config.Log,
	})
	s.replica = s.Replica()
	s.replica.OnWant(s.machines.Want)
	s.dispatcher = dispatch.New(s.replica, st, config.NATS, config.Log)
	if config.Telemetry != nil {
		s.measure(config.Telemetry)
	}
	return s
}

// Register adds the public API, and that of enrolled agents, to a server with the settings of pki.PublicTLS.
func (s *Service) Register(server *grpc.Server) { s.register(server, newEnrolled(s)) }

// RegisterPrivate is Register for a server that only its owner can reach. Any caller may act as any agent.
func (s *Service) RegisterPrivate(server *grpc.Server) { s.register(server, &trusted{service: s}) }

func (s *Service) register(server *grpc.Server, agents agentv1.AgentServiceServer) {
	s.registerPublic(server)
	agentv1.RegisterAgentServiceServer(server, agents)
}

// registerPublic registers the services that users call.
func (s *Service) registerPublic(server *grpc.Server) {
	orchestratorv1.RegisterOrchestratorServiceServer(server, s)
	accessv1.RegisterAccessServiceServer(server, &accessService{service: s})
	accountv1.RegisterAccountServiceServer(server, accountService{accounts: s.accounts})
	backupv1.RegisterBackupServiceServer(server, backups{store: s.store})
	changev1.RegisterChangeServiceServer(server, s)
	eventsv1.RegisterEventServiceServer(server, events{conn: s.conn})
	fleetv1.RegisterFleetServiceServer(server, &fleetService{service: s})
	notifyv1.RegisterNotifyServiceServer(server, notifications{service: s})
}

// Close hands this replica's deployments over to the others.
func (s *Service) Close() {
	s.machines.Close()
	s.fleet.Close()
	s.stopCollecting()
	s.replica.Close()
}
