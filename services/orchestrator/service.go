// Package orchestrator serves Tutti's public API, and the API that agents dial.
package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc"

	"github.com/tutti-tosca/tutti/pkg/access"
	"github.com/tutti-tosca/tutti/pkg/dispatch"
	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/fleet"
	accessv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/access/v1"
	accountv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/account/v1"
	agentv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/agent/v1"
	backupv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/backup/v1"
	changev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/change/v1"
	enginev1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/engine/v1"
	eventsv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/events/v1"
	fleetv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/fleet/v1"
	notifyv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/notify/v1"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
	processorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/processor/v1"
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

// Service is one replica of the orchestrator.
type Service struct {
	orchestratorv1.UnimplementedOrchestratorServiceServer

	store          *store.Store
	conn           *nats.Conn
	authority      *pki.Authority
	gate           *access.Gate
	replica        *owner.Replica
	dispatcher     *dispatch.Dispatcher
	fleet          *fleet.Registry
	machines       *reach.Agents
	grants         *grants
	processor      processorv1.ProcessorServiceClient
	collector      *retention.Collector
	stopCollecting func()
	embedded       bool
}

// Open starts a replica, which goes on with any work that has no owner.
func Open(ctx context.Context, config Config) (*Service, error) {
	st, err := store.Open(ctx, config.NATS, config.KeyFile, store.WithCopies(cmp.Or(config.Copies, 1)))
	if err != nil {
		return nil, err
	}
	s := &Service{store: st, conn: config.NATS, processor: config.Processor, embedded: config.Embedded}
	if s.authority, err = pki.New(st.Key()); err != nil {
		return nil, err
	}
	s.gate = access.NewGate(st, config.Embedded, config.Log)
	s.replica = owner.NewReplica(st, config.NATS, binder{s}, config.Log)
	s.dispatcher = dispatch.New(s.replica, st, config.NATS, config.Log)
	s.collector = retention.New(st, config.Retention)
	s.stopCollecting = s.collector.Start(config.Log)
	if err := s.openFleet(config); err != nil {
		s.Close()
		return nil, err
	}
	if config.Embedded {
		s.replica.HoldErrands()
		if err := s.interruptOrphans(ctx); err != nil {
			s.Close()
			return nil, err
		}
	}
	if config.Telemetry != nil {
		s.measure(config.Telemetry)
	}
	s.replica.AdoptOrphans()
	return s, nil
}

func (s *Service) interruptOrphans(ctx context.Context) error {
	orphans, err := s.store.Orphans(ctx)
	// News that an orphan has yet to pass on would set other deployments going.
	for _, name := range slices.Clone(orphans) {
		told, err := s.replica.Tell(ctx, name.Project)
		if err != nil {
			return err
		}
		orphans = append(orphans, told...)
	}
	for _, name := range orphans {
		_, err := s.replica.Submit(ctx, name, halt(enginev1.Halt_HALT_INTERRUPT))
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	return err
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
	accountv1.RegisterAccountServiceServer(server, accountService{Service: s})
	backupv1.RegisterBackupServiceServer(server, backups{store: s.store})
	changev1.RegisterChangeServiceServer(server, changes{Service: s})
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
